/** Axon's aggregates and projectors. */
@NullMarked
package dev.eda.benchmarks.axoncqrs;

import org.jspecify.annotations.NullMarked;
