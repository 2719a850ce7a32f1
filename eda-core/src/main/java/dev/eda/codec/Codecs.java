package dev.eda.codec;

import dev.eda.EdaConfigurationException;
import dev.eda.EventEnvelope;
import dev.eda.EventSerializer;
import dev.eda.Payload;
import dev.eda.PayloadCodec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The application's {@link PayloadCodec} beans. Thread-safe. */
public final class Codecs {

    public static final Codecs NONE = new Codecs(List.of());

    private final Map<String, PayloadCodec> byMediaType = new LinkedHashMap<>();

    public Codecs(List<PayloadCodec> codecs) {
        for (PayloadCodec codec : codecs) {
            String type = codec.contentType();
            if (CloudEvents.isJson(type) || byMediaType.putIfAbsent(mediaType(type), codec) != null) {
                throw new EdaConfigurationException(
                        "The PayloadCodec " + codec.getClass().getName() + " has the content type " + type
                                + ", which is JSON or another codec's.",
                        "Give it a content type of its own.");
            }
        }
    }

    /** The codec that writes the class, or null if it is written as JSON. */
    public @Nullable PayloadCodec writerOf(Class<?> type) {
        return byMediaType.values().stream()
                .filter(codec -> codec.supports(type))
                .findFirst()
                .orElse(null);
    }

    /** Gives a deserialized event the codec of its content type. */
    EventEnvelope attachTo(EventEnvelope event) {
        Payload payload = event.rawPayload();
        PayloadCodec codec = payload.isJson() ? null : byMediaType.get(mediaType(payload.contentType()));
        return codec == null
                ? event
                : event.toBuilder().payload(payload.readBy(codec)).build();
    }

    /** Does so for all that the application's own serializer reads. */
    public EventSerializer around(EventSerializer own) {
        return new EventSerializer() {
            @Override
            public byte[] serialize(EventEnvelope envelope) {
                return own.serialize(envelope);
            }

            @Override
            public EventEnvelope deserialize(byte[] bytes) {
                return attachTo(own.deserialize(bytes));
            }
        };
    }

    /** Other senders add parameters, and choose their own letter case. */
    private static String mediaType(String contentType) {
        return contentType.split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
    }
}
