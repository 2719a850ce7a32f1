package dev.eda.bridge;

import java.time.Duration;
import java.time.Instant;

/** A claim or a receipt, for stores that have no expiry of their own. */
public record Entry(boolean confirmed, long expiresAt) {

    public static Entry pending(Instant now, Duration lease) {
        return new Entry(false, expiry(now, lease));
    }

    public static Entry confirmed(Instant now, Duration timeToLive) {
        return new Entry(true, expiry(now, timeToLive));
    }

    /** As a number, which every cache can hold: negative while it is pending. */
    public static Entry parse(Object stored) {
        long number = Long.parseLong(stored.toString());
        return new Entry(number > 0, Math.abs(number));
    }

    public String text() {
        return Long.toString(confirmed ? expiresAt : -expiresAt);
    }

    public boolean hasExpired(Instant now) {
        return expiresAt <= now.toEpochMilli();
    }

    public ClaimStore.Outcome outcome() {
        return confirmed ? ClaimStore.Outcome.CONFIRMED : ClaimStore.Outcome.HELD;
    }

    private static long expiry(Instant now, Duration time) {
        return now.toEpochMilli() + Math.min(time.toMillis(), Long.MAX_VALUE / 2);
    }
}
