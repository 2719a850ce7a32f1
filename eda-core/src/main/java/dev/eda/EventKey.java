package dev.eda;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks the record component, field or getter of an {@link EdaEvent} that holds its key. The value may be a
 * {@link MessageKey}, a record that wraps one value, or anything with a {@code toString} of its own; not null.
 */
@Documented
@Target({ElementType.FIELD, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
public @interface EventKey {}
