package dev.eda.state.store;

/**
 * Where in its destination an event was read.
 *
 * @param partition the provider's name for the partition
 * @param offset rises within the partition, and may have gaps
 */
public record Position(String partition, long offset) {}
