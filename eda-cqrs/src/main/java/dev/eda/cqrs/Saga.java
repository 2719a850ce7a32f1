package dev.eda.cqrs;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;

/**
 * A record or class in the application's packages that steers a process over several events. It isn't a bean. Its
 * fields are stored after each handler, together with the commands that the handler has sent.
 */
@Documented
@Reflective
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface Saga {

    /** The name under which its instances are stored. */
    String type();
}
