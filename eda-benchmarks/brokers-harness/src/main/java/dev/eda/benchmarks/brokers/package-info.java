/** The broker suite, and the workloads that it runs in each contender's JVM. */
@NullMarked
package dev.eda.benchmarks.brokers;

import org.jspecify.annotations.NullMarked;
