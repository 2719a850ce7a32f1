/** A parcel service that writes Avro and reads Protobuf. */
@NullMarked
package dev.eda.samples.formats;

import org.jspecify.annotations.NullMarked;
