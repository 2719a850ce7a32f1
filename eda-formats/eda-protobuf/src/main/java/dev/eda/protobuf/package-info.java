/** The format {@code protobuf}. */
@NullMarked
package dev.eda.protobuf;

import org.jspecify.annotations.NullMarked;
