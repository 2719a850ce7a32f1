/**
 * The database workloads, and the parts that the broker workloads share. They run in a contender's JVM, and use
 * only what Spring Boot 3.5 and 4 have in common.
 */
@NullMarked
package dev.eda.benchmarks.workload;

import org.jspecify.annotations.NullMarked;
