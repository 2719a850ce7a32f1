/** EDA under the broker workloads. */
@NullMarked
package dev.eda.benchmarks.edabrokers;

import org.jspecify.annotations.NullMarked;
