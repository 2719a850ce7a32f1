package dev.eda;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;

/**
 * Marks the record component, field or getter of an {@link EdaEvent} that holds its key. The value may be a
 * {@link MessageKey}, a record (its components, joined by colons), or anything with a {@code toString} of its own.
 * Neither it nor a component may be null.
 */
@Documented
@Reflective
@Target({ElementType.FIELD, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
public @interface EventKey {}
