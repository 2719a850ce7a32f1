/** Axon under the database workloads. */
@NullMarked
package dev.eda.benchmarks.axon;

import org.jspecify.annotations.NullMarked;
