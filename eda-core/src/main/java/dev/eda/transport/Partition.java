package dev.eda.transport;

/** An ordered part of a stream, which one instance of a group reads at a time. */
public record Partition(String stream, int number) {}
