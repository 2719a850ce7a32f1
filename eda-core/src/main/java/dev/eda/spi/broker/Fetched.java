package dev.eda.spi.broker;

import dev.eda.spi.Partition;
import java.time.Instant;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A message as a broker has it, whoever wrote it.
 *
 * @param position rises within the partition for as long as it is assigned
 * @param body null for a tombstone
 * @param place names the message among all of the broker's, if possible in the same way on every delivery
 */
@SuppressWarnings("ArrayRecordComponent") // See Message.
public record Fetched(
        Topic topic,
        Partition partition,
        long position,
        @Nullable String key,
        Map<String, String> headers,
        byte @Nullable [] body,
        Instant arrivedAt,
        Supplier<String> place) {}
