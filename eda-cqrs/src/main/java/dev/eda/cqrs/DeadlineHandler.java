package dev.eda.cqrs;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;

/** Runs when a {@link Saga}'s deadline is due. It is written like a {@link SagaHandler}, without the event. */
@Documented
@Reflective
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface DeadlineHandler {

    /** The name that was given to {@link SagaContext#schedule}. */
    String value();
}
