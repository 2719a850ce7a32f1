package dev.eda.spi;

/** The least time from one attempt to the next, on average. */
public record Rate(long intervalMicros) {}
