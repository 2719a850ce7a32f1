/** Spring's own events on the bus: aggregates' domain events, and durable {@code @TransactionalEventListener}s. */
@NullMarked
package dev.eda.jpa;

import org.jspecify.annotations.NullMarked;
