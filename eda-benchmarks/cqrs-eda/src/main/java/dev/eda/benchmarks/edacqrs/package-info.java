/** EDA's aggregates, projectors and remote calls. */
@NullMarked
package dev.eda.benchmarks.edacqrs;

import org.jspecify.annotations.NullMarked;
