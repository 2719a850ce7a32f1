package dev.eda.cqrs;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;

/**
 * Handles an event in each {@link Saga} that is associated with it. The event is its first parameter; others are the
 * {@link SagaContext}, the {@code EventEnvelope}, or beans. It returns the next state, or nothing to keep its instance.
 */
@Documented
@Reflective
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface SagaHandler {

    /** The event's property whose value a saga must be associated with. */
    String associatedBy();

    /** Whether to start a saga, with that association, if none has it. Such a handler is static, or is called on a new instance. */
    boolean starts() default false;
}
