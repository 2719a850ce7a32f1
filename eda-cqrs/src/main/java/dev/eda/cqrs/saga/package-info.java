/** Runs sagas as listeners. */
@NullMarked
package dev.eda.cqrs.saga;

import org.jspecify.annotations.NullMarked;
