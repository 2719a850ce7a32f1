/** The workloads of outgoing webhooks. */
@NullMarked
package dev.eda.benchmarks.outgoing;

import org.jspecify.annotations.NullMarked;
