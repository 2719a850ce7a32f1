/** The application that only calls. */
@NullMarked
package dev.eda.benchmarks.edacqrs.caller;

import org.jspecify.annotations.NullMarked;
