/** Aggregates, sagas and projectors on the actuator endpoint. */
@NullMarked
package dev.eda.cqrs.endpoint;

import org.jspecify.annotations.NullMarked;
