package dev.eda;

/** Marks an exception that another attempt wouldn't change. A listener that throws it gets a dead letter at once. */
public interface NotRetryable {}
