package dev.eda.broker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.EventSerializer;
import java.util.Map;

/** W3C's trace context, which EDA keeps in the envelope and other stacks look for on the broker's message. */
final class TraceHeaders {

    private static final String PARENT = "traceparent";
    private static final String STATE = "tracestate";

    /** An envelope's headers come before its payload. */
    private static final int BYTES_SEARCHED = 16 << 10;

    /** A tracer needn't pass on more than 512 characters, and a broker has little room for headers. */
    private static final int MAX_LENGTH = 512;

    private TraceHeaders() {}

    /** The body is parsed only if it seems to have a trace. */
    static Map<String, String> inBody(byte[] body, EventSerializer serializer) {
        if (!new String(body, 0, Math.min(body.length, BYTES_SEARCHED), ISO_8859_1).contains(PARENT)) {
            return Map.of();
        }
        try {
            return among(serializer.deserialize(body).headers());
        } catch (EventSerializationException e) {
            // Such an event is still sent, so that it becomes a dead letter where it is read.
            return Map.of();
        }
    }

    /** An event's own trace comes first. */
    static EventEnvelope addTo(EventEnvelope event, Map<String, String> messageHeaders) {
        Map<String, String> trace = among(messageHeaders);
        return trace.isEmpty() || event.headers().containsKey(PARENT) ? event : event.withHeaders(trace);
    }

    private static Map<String, String> among(Map<String, String> headers) {
        String parent = headers.get(PARENT);
        String state = headers.get(STATE);
        if (parent == null || parent.length() > MAX_LENGTH) {
            return Map.of();
        }
        return state == null || state.length() > MAX_LENGTH
                ? Map.of(PARENT, parent)
                : Map.of(PARENT, parent, STATE, state);
    }
}
