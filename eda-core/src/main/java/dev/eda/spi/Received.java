package dev.eda.spi;

import java.time.Instant;

/**
 * A message as a {@link Receiver} hands it over.
 *
 * @param position rises within the partition, and may have gaps
 * @param arrivedAt when the provider took it
 */
public record Received(Partition partition, long position, Message message, Instant arrivedAt) {}
