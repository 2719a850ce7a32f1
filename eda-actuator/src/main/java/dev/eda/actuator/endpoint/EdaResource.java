package dev.eda.actuator.endpoint;

import org.jspecify.annotations.Nullable;
import org.springframework.util.MimeType;

/**
 * A bean that serves a path below {@code /actuator/eda}, under the endpoint's rules for exposure and access. What it
 * returns is written as JSON, unless it is a {@link Content}; null is a 404. {@link IllegalArgumentException} is a 400.
 */
public interface EdaResource {

    /** The first segment of the path. */
    String name();

    /** It must show no value of an event unless {@link EdaRequest#showValues()}. */
    default @Nullable Object read(EdaRequest request) {
        return null;
    }

    /** Only called where writing is allowed. */
    default @Nullable Object write(EdaRequest request) {
        return null;
    }

    @SuppressWarnings("ArrayRecordComponent") // Written once, and then dropped.
    record Content(MimeType type, byte[] bytes) {}
}
