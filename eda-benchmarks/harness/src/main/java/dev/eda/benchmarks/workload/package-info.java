/**
 * The database workloads, which run in a contender's JVM. They use only what Spring Boot 3.5 and 4 have in common.
 */
@NullMarked
package dev.eda.benchmarks.workload;

import org.jspecify.annotations.NullMarked;
