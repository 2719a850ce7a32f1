/** An adapter for a broker that lives in the memory of one JVM. */
@NullMarked
package dev.eda.samples.snippets.transport;

import org.jspecify.annotations.NullMarked;
