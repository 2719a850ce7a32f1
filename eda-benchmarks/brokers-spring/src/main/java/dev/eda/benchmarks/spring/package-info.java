/** Each broker's raw client, which publishes, and Spring's own listener for it. */
@NullMarked
package dev.eda.benchmarks.spring;

import org.jspecify.annotations.NullMarked;
