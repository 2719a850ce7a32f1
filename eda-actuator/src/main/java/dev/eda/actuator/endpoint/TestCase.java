package dev.eda.actuator.endpoint;

import static java.util.Objects.requireNonNull;

import dev.eda.DeadLetterEntry;
import dev.eda.EventEnvelope;
import dev.eda.EventHeaders;
import dev.eda.privacy.EncryptedValue;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** Writes the source of a test that publishes a dead letter's event again, and fails for as long as its listener does. */
final class TestCase {

    /** A Java constant holds 65,535 bytes, and a character may take three. */
    private static final int MAX_LINE = 20_000;

    private static final String SOURCE = """
            import dev.eda.EventEnvelope;
            import dev.eda.EventPublisher;
            import dev.eda.test.TestBus;
            import java.util.Map;
            import java.util.UUID;
            import org.junit.jupiter.api.Test;
            import org.springframework.beans.factory.annotation.Autowired;
            import org.springframework.boot.test.context.SpringBootTest;
            import tools.jackson.core.type.TypeReference;
            import tools.jackson.databind.DeserializationFeature;
            import tools.jackson.databind.json.JsonMapper;

            @SpringBootTest(properties = %s)
            class DeadLetterTest {

                @Test
                void isHandled(@Autowired EventPublisher events, @Autowired TestBus bus) {%s
                    String json = String.join("",
                            %s);
                    Map<String, Object> event = JsonMapper.shared()
                            .readerFor(new TypeReference<Map<String, Object>>() {})
                            .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                            .readValue(json);
                    // With a new id, no receipt of an earlier run can spare the listener the event.
                    event.put("eventId", UUID.randomUUID().toString());

                    events.publish(EventEnvelope.fromMap(event));

                    // This fails with the listener's stack trace if the event becomes a dead letter again.
                    bus.awaitIdle();
                }
            }
            """;

    private static final String FILL_IN =
            "\n        // The console hides values, so the key, the headers and the payload are yet to be filled in.";

    private static final String PERSONAL =
            "\n        // Personal data is null or empty here. Put made-up values in its place.";

    private TestCase() {}

    static String of(DeadLetterEntry letter, EdaRequest request) {
        EventEnvelope event = letter.envelope();
        Views.Event shown = Views.listed(event, request);
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("eventType", event.eventType());
        fields.put("destination", event.destination());
        fields.put("timestamp", event.timestamp().toString());
        fields.put("version", event.version());
        fields.put("key", shown.key());
        if (!event.rawPayload().isJson()) {
            fields.put("contentType", event.contentType());
        }
        Map<String, @Nullable Object> headers = new TreeMap<>(requireNonNull(shown.headers()));
        headers.keySet()
                .removeAll(Set.of(EventHeaders.ORIGINAL_TOPIC, EventHeaders.EXCEPTION, EventHeaders.CAUSATION_DEPTH));
        headers.computeIfPresent(EventHeaders.TENANT, (name, value) -> event.tenant());
        fields.put("headers", headers);
        byte[] payload = event.rawPayload().toJson();
        fields.put(
                "payload",
                request.showValues()
                        ? JsonMapper.shared()
                                .readerFor(Map.class)
                                .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                                .readValue(EncryptedValue.withoutAny(payload))
                        : Map.of());
        String note = !request.showValues() ? FILL_IN : EncryptedValue.isIn(payload) ? PERSONAL : "";
        fields.values().removeIf(Objects::isNull);
        String lines = JsonMapper.shared()
                .writerWithDefaultPrettyPrinter()
                .writeValueAsString(fields)
                .lines()
                .flatMap(line -> IntStream.iterate(0, from -> from < line.length(), from -> from + MAX_LINE)
                        .mapToObj(from -> line.substring(from, Math.min(line.length(), from + MAX_LINE))))
                .map(TestCase::literal)
                .collect(Collectors.joining(",\n                "));
        return SOURCE.formatted(literal(withoutRetries(letter.listenerId())), note, lines);
    }

    /** The listener's own property wins over its annotation, but not every id can be written as one. */
    private static String withoutRetries(String listenerId) {
        return listenerId.matches("[\\w.-]+") ? "eda.listeners." + listenerId + ".retries=0" : "eda.retries=0";
    }

    /** A JSON string is a Java one too. In ASCII it survives any editor, and a cut through a surrogate pair. */
    private static String literal(String text) {
        return JsonMapper.shared()
                .writer()
                .with(JsonWriteFeature.ESCAPE_NON_ASCII)
                .without(JsonWriteFeature.ESCAPE_FORWARD_SLASHES)
                .writeValueAsString(text);
    }
}
