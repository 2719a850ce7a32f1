/** EDA under the webhook workloads, and an empty controller on the same libraries. */
@NullMarked
package dev.eda.benchmarks.edahooks;

import org.jspecify.annotations.NullMarked;
