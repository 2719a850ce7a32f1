package dev.eda.bridge;

/** Another request with the same delivery didn't finish in time, so it isn't known yet whether this is a duplicate. */
public final class ClaimHeldException extends RuntimeException {}
