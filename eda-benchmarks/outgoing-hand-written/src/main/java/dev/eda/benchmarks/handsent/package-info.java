/** A webhook sender written by hand. */
@NullMarked
package dev.eda.benchmarks.handsent;

import org.jspecify.annotations.NullMarked;
