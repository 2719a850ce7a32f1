package dev.eda;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;

/**
 * Marks the record component, field or getter that says whose {@link PersonalData} an object holds, such as a customer's id. It also
 * counts for nested objects that have none of their own. Its value becomes text as an {@link EventKey}'s does, and isn't encrypted.
 */
@Documented
@Reflective
@Target({ElementType.FIELD, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
public @interface DataSubject {}
