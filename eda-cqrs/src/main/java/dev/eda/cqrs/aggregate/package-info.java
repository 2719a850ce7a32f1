/** Loads aggregates, and runs their commands one at a time. */
@NullMarked
package dev.eda.cqrs.aggregate;

import org.jspecify.annotations.NullMarked;
