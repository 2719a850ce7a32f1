package dev.eda.cqrs;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;

/** A record or class in the application's packages whose state is the result of its events. It isn't a bean. */
@Documented
@Reflective
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface Aggregate {

    /** The name under which its events are stored, with no slash in it. */
    String type();

    /** After how many events its state is saved; 0 for never. */
    int snapshotEvery() default 100;

    /** Raise it when an {@link EventSourcingHandler} changes, so that older snapshots aren't used. */
    int version() default 1;
}
