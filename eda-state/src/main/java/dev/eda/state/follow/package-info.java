/** Reads destinations from their start, and on, on every instance. */
@NullMarked
package dev.eda.state.follow;

import org.jspecify.annotations.NullMarked;
