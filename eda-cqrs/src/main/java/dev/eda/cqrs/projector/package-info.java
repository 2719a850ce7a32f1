/** Feeds projectors from the event store. */
@NullMarked
package dev.eda.cqrs.projector;

import org.jspecify.annotations.NullMarked;
