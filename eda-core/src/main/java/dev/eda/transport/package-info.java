/** The port that an adapter for a message broker implements. {@link dev.eda.transport.Transport} is where to begin. */
@NullMarked
package dev.eda.transport;

import org.jspecify.annotations.NullMarked;
