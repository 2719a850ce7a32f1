/** What metrics cost, and how the endpoint does with much data. */
@NullMarked
package dev.eda.benchmarks.operations;

import org.jspecify.annotations.NullMarked;
