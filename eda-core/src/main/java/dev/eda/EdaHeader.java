package dev.eda;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Binds a parameter of an {@link EdaListener} method to a header, converted to the parameter's type. Without the
 * header the event becomes a dead letter, unless the parameter is an {@code Optional} or {@code @Nullable}.
 */
@Documented
@Target(ElementType.PARAMETER)
@Retention(RetentionPolicy.RUNTIME)
public @interface EdaHeader {

    /** The header's name, which is case-sensitive. */
    String value();
}
