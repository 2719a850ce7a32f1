package dev.eda;

import java.security.SecureRandom;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * An envelope's id, and the headers that derive from it. Their strings are built on first use, because listeners in
 * this process seldom read them, and building them would add more than half to a delivery. Threads that race to build
 * them get equal, immutable values.
 */
final class Identity {

    // ThreadLocalRandom is seeded from the clock; the salt keeps JVMs that start together apart.
    private static final long SALT = new SecureRandom().nextLong();

    private final long millis;
    private final long random;
    private final Map<String, String> givenHeaders;
    private final @Nullable String givenId;
    private final @Nullable String sender;
    private final @Nullable String correlationId;
    private final @Nullable String causationId;

    private @Nullable String eventId;
    private @Nullable Map<String, String> headers;

    Identity(
            @Nullable String givenId,
            Instant timestamp,
            Map<String, String> givenHeaders,
            @Nullable String sender,
            @Nullable EventEnvelope cause) {
        this.givenId = givenId;
        this.millis = givenId == null ? timestamp.toEpochMilli() : 0;
        this.random = givenId == null ? ThreadLocalRandom.current().nextLong() ^ SALT : 0;
        this.givenHeaders = givenHeaders;
        this.sender = sender;
        this.causationId = cause == null ? null : cause.eventId();
        this.correlationId =
                cause == null ? null : cause.headers().getOrDefault(EventHeaders.CORRELATION_ID, causationId);
    }

    String eventId() {
        String id = eventId;
        if (id == null) {
            id = givenId != null ? givenId : uuidVersion7();
            eventId = id;
        }
        return id;
    }

    /** RFC 9562's layout. Ids that begin with the time are appended to a database index, not scattered over it. */
    private String uuidVersion7() {
        long high = (millis << 16) | 0x7000 | (SALT & 0xFFC) | (random >>> 62);
        long low = Long.MIN_VALUE | (random & (-1L >>> 2));
        return new UUID(high, low).toString();
    }

    Map<String, String> headers() {
        if (sender == null) {
            return givenHeaders;
        }
        Map<String, String> all = headers;
        if (all == null) {
            Map<String, String> merged = new LinkedHashMap<>(givenHeaders);
            merged.putIfAbsent(EventHeaders.SENDER, sender);
            merged.putIfAbsent(EventHeaders.CORRELATION_ID, correlationId != null ? correlationId : eventId());
            merged.putIfAbsent(EventHeaders.CAUSATION_ID, causationId != null ? causationId : eventId());
            all = Collections.unmodifiableMap(merged);
            headers = all;
        }
        return all;
    }
}
