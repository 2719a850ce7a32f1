/** The format {@code avro}. */
@NullMarked
package dev.eda.avro;

import org.jspecify.annotations.NullMarked;
