package dev.eda.bridge;

/** The database didn't answer in time, so it isn't known whether it has stored the delivery. */
public final class StoreTimeoutException extends RuntimeException {}
