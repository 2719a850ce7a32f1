package dev.eda.cqrs;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;

/**
 * Decides on a command, in an {@link Aggregate} or a bean. It returns an event, a collection of them or nothing, or
 * throws {@link CommandRejectedException}. The command is its first parameter; others are the {@code EventEnvelope} that
 * carries it, or beans. An aggregate's handler must leave the state alone: only events change that.
 */
@Documented
@Reflective
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface CommandHandler {

    /** Whether the aggregate must not exist yet. Such a handler is static, or is called on a new instance. */
    boolean creates() default false;
}
