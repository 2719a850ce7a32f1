/** Commands, queries, aggregates, projectors and sagas. */
@NullMarked
package dev.eda.cqrs;

import org.jspecify.annotations.NullMarked;
