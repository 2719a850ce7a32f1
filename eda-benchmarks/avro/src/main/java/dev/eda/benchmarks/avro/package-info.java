/** The contenders that drain Avro. */
@NullMarked
package dev.eda.benchmarks.avro;

import org.jspecify.annotations.NullMarked;
