package dev.eda.broker;

import static java.util.Objects.requireNonNullElse;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.EventSerializer;
import dev.eda.Names;
import dev.eda.codec.JsonEventSerializer;
import dev.eda.spi.Destination;
import dev.eda.spi.EngineClock;
import dev.eda.spi.Message;
import dev.eda.spi.Received;
import dev.eda.spi.broker.Fetched;
import dev.eda.spi.broker.Packet;
import dev.eda.spi.broker.Topic;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.lang.Contract;

/** Reads whatever is on a broker. It never throws: a message that makes no sense becomes a dead letter. */
final class InboundWire {

    private final Topics topics;
    private final EventSerializer serializer;
    private final JsonEventSerializer json;
    private final EngineClock clock;

    InboundWire(Topics topics, EventSerializer serializer, JsonEventSerializer json, EngineClock clock) {
        this.clock = clock;
        this.topics = topics;
        this.serializer = serializer;
        this.json = json;
    }

    Received read(Fetched fetched) {
        try {
            return fetched.topic().kind() == Topic.Kind.REPLAYS
                    ? Letter.read(fetched).asReplay(fetched)
                    : received(fetched, message(CompressedMessages.inflated(fetched)));
        } catch (RuntimeException | StackOverflowError e) {
            return unreadable(fetched, e);
        }
    }

    private Received received(Fetched fetched, Message message) {
        return new Received(fetched.partition(), fetched.position(), message, clock.at(fetched.arrivedAt()));
    }

    /** EDA's own messages are routed by their headers, and parsed later, by many threads and only if they are wanted. */
    private Message message(Fetched fetched) {
        String type = fetched.headers().get(Packet.TYPE);
        String id = fetched.headers().get(Packet.ID);
        byte[] body = fetched.body();
        if (isPlain(type) && isPlain(id) && body != null && !fetched.topic().isForeign()) {
            return new Message(
                    fetched.topic().destination(),
                    ForeignNames.orNull(fetched.key()),
                    checkedType(type),
                    ForeignNames.fit(id),
                    body);
        }
        // Parking stores only the bytes, so they have to say all that the headers and the configuration did.
        EventEnvelope envelope = envelope(fetched);
        return Message.of(envelope, serializer.serialize(envelope));
    }

    /** Quotes may be a part of the name or the work of a header mapper, and only the body tells which. */
    @Contract("null -> false")
    private static boolean isPlain(@Nullable String header) {
        return header != null && !header.startsWith("\"");
    }

    private static String checkedType(String type) {
        try {
            return Names.check("header " + Packet.TYPE, type);
        } catch (IllegalArgumentException e) {
            throw new EventSerializationException(String.valueOf(e.getMessage()));
        }
    }

    private EventEnvelope envelope(Fetched fetched) {
        byte[] body = fetched.body();
        Map<String, String> headers = fetched.headers();
        Destination.Foreign foreign =
                topics.settingsOf(fetched.topic().destination()).foreign();
        Destination.Raw raw = foreign == null ? null : foreign.raw();
        CloudEventHeaders cloud = CloudEventHeaders.of(headers);
        Map<String, @Nullable Object> fields;
        // Listeners of a raw destination expect the types that its settings give, whatever headers a bridge has added.
        if (cloud.binary() && (raw == null || headers.containsKey(CloudEventHeaders.KAFKA_PREFIX + "specversion"))) {
            fields = json.fieldsOfBinaryCloudEvent(cloud.attributes(), cloud.others(), body);
        } else if (body == null) {
            fields = new HashMap<>(Map.of("eventType", EventEnvelope.TOMBSTONE, "payload", Map.of()));
            fields.put("eventId", headers.get(Packet.ID));
        } else if (raw != null) {
            fields = RawMessages.read(raw, headers, body, json);
        } else if (serializer instanceof JsonEventSerializer) {
            // A writer that sets EDA's headers has put all of the event's own into the body.
            fields = json.fieldsOf(body, headers.containsKey(Packet.ID) ? Map.of() : cloud.others());
        } else {
            fields = new HashMap<>(serializer.deserialize(body).toMap());
        }
        return complete(fields, fetched);
    }

    /** Fills in from the broker what the sender left out. */
    private static EventEnvelope complete(Map<String, @Nullable Object> fields, Fetched fetched) {
        Object id = fields.get("eventId") != null ? fields.get("eventId") : fields.get("event_id");
        Object key = fields.get("key");
        fields.put("destination", fetched.topic().destination());
        fields.put(
                "eventId",
                ForeignNames.fit(id != null ? id.toString() : fetched.place().get()));
        fields.put("key", ForeignNames.orNull(key != null ? key.toString() : keyOf(fetched)));
        fields.putIfAbsent("timestamp", fetched.arrivedAt().toString());
        return EventEnvelope.fromMap(fields);
    }

    private static @Nullable String keyOf(Fetched fetched) {
        String key = fetched.key();
        return key != null && fetched.topic().isForeign() ? ForeignNames.unquoted(key, fetched.headers()) : key;
    }

    /** The bytes stay as they are, so that the dead letter is no larger than what the broker has already taken. */
    private Received unreadable(Fetched fetched, Throwable cause) {
        // Only EDA's own exceptions are known to keep the message's content out of their text.
        String reason = cause instanceof EventSerializationException
                ? String.valueOf(cause.getMessage())
                : cause.getClass().getName();
        Message message = new Message(
                fetched.topic().destination(),
                ForeignNames.orNull(fetched.key()),
                Message.UNREADABLE,
                ForeignNames.fit(fetched.place().get()),
                requireNonNullElse(fetched.body(), new byte[0]));
        return new Received(
                fetched.partition(), fetched.position(), message, clock.at(fetched.arrivedAt()), null, reason);
    }
}
