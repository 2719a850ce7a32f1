/** Views, repositories and message stores. */
@NullMarked
package dev.eda.benchmarks.state;

import org.jspecify.annotations.NullMarked;
