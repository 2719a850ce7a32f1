package dev.eda.cqrs.messaging;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializer;
import dev.eda.EventTooLargeException;
import dev.eda.cqrs.CommandRejectedException;
import dev.eda.cqrs.RemoteHandlerException;
import dev.eda.cqrs.StoredEvent;
import dev.eda.cqrs.channel.Channels;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An answer on the bus. It is a map there, so that no application's Jackson settings rename its fields.
 *
 * @param results each as JSON for a query, and as {@link #encode} writes it for a command
 */
record Reply(
        List<String> results,
        @Nullable String rejection,
        @Nullable String failure) {

    static final String TYPE = "eda.reply";

    /** On a request: the key under which its sender awaits the reply. */
    static final String REPLY_TO = "x-reply-to";

    static Reply of(List<String> results) {
        return new Reply(results, null, null);
    }

    static Reply failed(String why) {
        return new Reply(List.of(), null, why);
    }

    EventEnvelope to(String key) {
        Map<String, Object> payload = new HashMap<>(Map.of("results", results));
        payload.compute("rejection", (name, none) -> rejection);
        payload.compute("failure", (name, none) -> failure);
        return EventEnvelope.builder(Channels.REPLIES, TYPE)
                .key(key)
                .payload(payload)
                .build();
    }

    /** Sends it, or else a failure with that text if it is larger than the bus carries. */
    void send(String key, Consumer<EventEnvelope> bus, String ifTooLarge) {
        try {
            bus.accept(to(key));
        } catch (EventTooLargeException e) {
            bus.accept(failed(ifTooLarge).to(key));
        }
    }

    static Reply read(EventEnvelope envelope) {
        Map<String, Object> payload = envelope.payload();
        // The application's Jackson settings may leave out what is empty.
        return new Reply(
                payload.containsKey("results") ? List.of(envelope.payloadAs("results", String[].class)) : List.of(),
                (String) payload.get("rejection"),
                (String) payload.get("failure"));
    }

    List<String> resultsOrThrow() {
        if (rejection != null) {
            throw new CommandRejectedException(rejection);
        }
        if (failure != null) {
            throw new RemoteHandlerException(failure);
        }
        return results;
    }

    static String encode(StoredEvent stored, EventSerializer serializer) {
        return stored.version() + " " + Base64.getEncoder().encodeToString(serializer.serialize(stored.event())) + " "
                + stored.stream();
    }

    static StoredEvent decode(String text, EventSerializer serializer) {
        String[] parts = text.split(" ", 3);
        return new StoredEvent(
                parts[2],
                Long.parseLong(parts[0]),
                serializer.deserialize(Base64.getDecoder().decode(parts[1])));
    }
}
