package dev.eda.state.store;

import dev.eda.EventEnvelope;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An event in a store.
 *
 * @param sequence rises in the order of insertion, and may have gaps
 * @param position null if it was appended without one
 */
public record MessageStoreEntry(
        long sequence, EventEnvelope event, @Nullable Position position, Map<Index, String> indexValues) {}
