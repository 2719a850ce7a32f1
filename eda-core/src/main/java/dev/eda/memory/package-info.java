/** The {@code memory} and {@code executor} providers, which pass envelopes within the JVM. */
@NullMarked
package dev.eda.memory;

import org.jspecify.annotations.NullMarked;
