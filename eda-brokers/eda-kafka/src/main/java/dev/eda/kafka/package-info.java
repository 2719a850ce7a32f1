/** The adapter for Kafka. */
@NullMarked
package dev.eda.kafka;

import org.jspecify.annotations.NullMarked;
