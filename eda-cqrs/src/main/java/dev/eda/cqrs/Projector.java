package dev.eda.cqrs;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.stereotype.Component;

/**
 * A bean whose {@code @EdaListener} methods get every event of the {@link EventStore}, from the first, one at a time.
 * What they write to EDA's database commits with the projector's position, and so happens exactly once.
 */
@Documented
@Component
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface Projector {

    /** The name under which its position is stored. */
    String name();

    /** Raise it to call the {@link ResetHandler} and start again from the first event. */
    int version() default 1;
}
