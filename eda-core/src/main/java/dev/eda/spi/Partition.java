package dev.eda.spi;

/** An ordered part of a stream, which one instance of a group reads at a time. */
public record Partition(String stream, int number) {}
