/** namastack-outbox under the database workloads. */
@NullMarked
package dev.eda.benchmarks.namastack;

import org.jspecify.annotations.NullMarked;
