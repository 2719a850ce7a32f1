/** Spring Modulith under the database workloads. */
@NullMarked
package dev.eda.benchmarks.modulith;

import org.jspecify.annotations.NullMarked;
