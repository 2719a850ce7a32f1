/** Starts the servers and the contenders' JVMs, and collects their figures. */
@NullMarked
package dev.eda.benchmarks.suite;

import org.jspecify.annotations.NullMarked;
