package dev.eda.spi;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What is configured for one destination; null stands for the default.
 *
 * @param retention how long events are kept once every group has read them, or {@link #FOREVER}
 */
public record Destination(
        @Nullable String provider,
        @Nullable Integer partitions,
        @Nullable Duration retention) {

    public static final Duration FOREVER = Duration.ofMillis(Long.MAX_VALUE);
}
