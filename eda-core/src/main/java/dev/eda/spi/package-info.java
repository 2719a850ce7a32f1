/** The ports between the engine and its providers and modules. Not covered by the API's compatibility promise. */
@NullMarked
package dev.eda.spi;

import org.jspecify.annotations.NullMarked;
