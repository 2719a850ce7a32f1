/** The webhook endpoint that an application would have without EDA. */
@NullMarked
package dev.eda.benchmarks.handwritten;

import org.jspecify.annotations.NullMarked;
