/** Spring Cloud Stream under the broker workloads. */
@NullMarked
package dev.eda.benchmarks.cloudstream;

import org.jspecify.annotations.NullMarked;
