/** A fast listener beside one that is slow, hung or failing. */
@NullMarked
package dev.eda.benchmarks.neighbours;

import org.jspecify.annotations.NullMarked;
