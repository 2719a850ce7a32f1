package dev.eda.jpa;

import dev.eda.EdaEvent;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.context.annotation.Import;

/**
 * Makes the application's after-commit {@code @TransactionalEventListener} methods durable. Each matching event is
 * stored in the publishing transaction, and delivered after the commit on one of EDA's threads, with EDA's retries and
 * dead letters, on the {@code database} provider whatever {@code eda.provider} says. {@code @Async} is ignored on such
 * methods, since they already run in the background.
 *
 * <p>Delivery is at least once. Events are stored as JSON under their class name, unless they carry {@link EdaEvent}.
 * A listener is stored as {@code beanName.methodName}, unless its annotation has an {@code id}.
 */
@Documented
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Import(PersistentEventsConfiguration.class)
public @interface EnablePersistentDomainEvents {}
