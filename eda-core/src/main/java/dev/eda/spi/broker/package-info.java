/** The ports that an adapter for a message broker implements. */
@NullMarked
package dev.eda.spi.broker;

import org.jspecify.annotations.NullMarked;
