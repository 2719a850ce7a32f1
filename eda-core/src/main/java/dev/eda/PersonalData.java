package dev.eda;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;

/**
 * Marks a record component or a field whose value is encrypted with the key of its {@link DataSubject}. Once that subject has been
 * {@linkplain EdaOperations#forget forgotten}, it reads as null, or as an empty collection, an empty {@code Optional}, zero or false.
 *
 * <p>It works at any depth of an event, a command, a query, a query's result or a saga, and needs {@code eda.master-key} or a
 * {@link KeyWrapper} bean.
 */
@Documented
@Reflective
@Target({ElementType.FIELD, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
public @interface PersonalData {}
