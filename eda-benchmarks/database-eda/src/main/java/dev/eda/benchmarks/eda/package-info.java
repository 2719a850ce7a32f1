/** EDA under the database workloads. */
@NullMarked
package dev.eda.benchmarks.eda;

import org.jspecify.annotations.NullMarked;
