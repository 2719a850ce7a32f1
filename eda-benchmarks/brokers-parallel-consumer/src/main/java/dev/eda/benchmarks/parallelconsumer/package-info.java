/** Confluent's parallel-consumer under the broker workloads. */
@NullMarked
package dev.eda.benchmarks.parallelconsumer;

import org.jspecify.annotations.NullMarked;
