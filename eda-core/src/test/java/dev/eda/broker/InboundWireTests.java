package dev.eda.broker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventHeaders;
import dev.eda.MessageKey;
import dev.eda.TenantNames;
import dev.eda.codec.JsonEventSerializer;
import dev.eda.spi.PublishTarget;
import dev.eda.transport.BodyFormat;
import dev.eda.transport.CompactionKeys;
import dev.eda.transport.Destination;
import dev.eda.transport.Destination.Raw;
import dev.eda.transport.Destination.Source;
import dev.eda.transport.InboundMessage;
import dev.eda.transport.Message;
import dev.eda.transport.OutboundMessage;
import dev.eda.transport.Received;
import dev.eda.transport.Topic;
import dev.eda.transport.TransportContext;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Workers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.StringUtils;
import tools.jackson.databind.json.JsonMapper;

class InboundWireTests {

    private static final JsonEventSerializer JSON = new JsonEventSerializer(JsonMapper.shared());

    private static final Raw BY_HEADERS =
            new Raw(new Source("kind", null, "thing"), new Source("id", null, null), new Source("k", null, null), null);

    private static final Raw BY_FIELDS = new Raw(
            new Source(null, "op", "thing"),
            new Source(null, "meta.id", null),
            new Source(null, "change.after.order", null),
            "change.after");

    /** A binary format whose bytes are the payload's JSON. */
    private static final BodyFormat VERBATIM = new BodyFormat() {
        @Override
        public String schemaOf(Object payload) {
            return null;
        }

        @Override
        public void check(EventEnvelope event) {}

        @Override
        public Encoded write(String topic, EventEnvelope event) {
            return new Encoded("application/octet-stream", event.rawPayload().toJson());
        }

        @Override
        public Decoded read(byte[] body, Map<String, String> headers, String eventType) {
            return new Decoded(null, body);
        }
    };

    private static final Map<String, Destination> DESTINATIONS = Map.of(
            "raw",
            foreign(BY_HEADERS),
            "wrapped",
            foreign(BY_FIELDS),
            "theirs",
            foreign(null),
            "binary",
            new Destination(null, null, null, null, VERBATIM, null),
            "their-binary",
            new Destination(null, null, null, foreign(null).foreign(), VERBATIM, null));

    private final EngineClock clock = new EngineClock();

    private final TransportContext context = new TransportContext(
            "test",
            "eda",
            DESTINATIONS,
            name -> true,
            false,
            PublishTarget.UNLIMITED,
            new Workers(clock),
            new CompactionKeys(JSON));

    private final InboundWire wire = new InboundWire(context, JSON, JSON);

    // Reading never asks the broker.
    private final Topics topics = new Topics(context, wire);

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "\"{\\\"orderId\\\":\\\"o1\\\"}\" | {orderId=o1}",
                "\" {\\\"n\\\": 1.10}\\n\"        | {n=1.10}",
                "\"[1]\"                          | {data=[1]}",
                "[]                               | {data=[]}",
                "\"{name} has left\"              | {data={name} has left}",
                "\"{} {}\"                        | {data={} {}}",
                "\"null\"                         | {data=null}"
            })
    void makesAPayloadOfAnyRawBody(String body, String payload) {
        assertThat(read("raw", null, Map.of(), body).payload()).hasToString(payload);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void takesThePayloadFromItsFieldAndThePathsFromTheBody(boolean inString) {
        String after = "{\"order\":\"o1\",\"total\":1.10}";
        String body =
                "{\"op\":\"u\",\"meta\":{\"id\":7},\"change\":{\"after\":" + (inString ? quoted(after) : after) + "}}";

        EventEnvelope event = read("wrapped", null, Map.of(), inString ? quoted(body) : body);

        assertThat(event.payload()).isEqualTo(Map.of("order", "o1", "total", new BigDecimal("1.10")));
        assertThat(event.eventType()).isEqualTo("u");
        assertThat(event.eventId()).isEqualTo("7");
        assertThat(event.key()).isEqualTo(MessageKey.of("o1"));
    }

    @Test
    void tellsANullPayloadFieldFromAMissingOne() {
        assertThat(read("wrapped", null, Map.of(), "{\"change\":{\"after\":null}}")
                        .payload())
                .isEmpty();
        assertThat(refusal("wrapped", Map.of(), "{\"change\":{}}".getBytes(UTF_8)))
                .contains("no field 'change.after'", "payload-field");
    }

    @Test
    void readsHeadersAndKeysWithoutTheirQuotes() {
        EventEnvelope event = read("raw", null, Map.of("Kind", "\"PLACED\"", "id", "\"a\\\"b\"", "k", "\"o1\""), "{}");

        assertThat(event.eventType()).isEqualTo("PLACED");
        assertThat(event.eventId()).isEqualTo("a\"b");
        assertThat(event.key()).isEqualTo(MessageKey.of("o1"));
        assertThat(read("raw", "\"o1\"", Map.of(), "{}").key()).isEqualTo(MessageKey.of("o1"));
        assertThat(read("raw", "\"o1\"", Map.of(), null).key()).isEqualTo(MessageKey.of("o1"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"", "\"a", "\"a\" and \"b\"", "{\"id\":1}"})
    void leavesAKeyThatIsNoJsonString(String key) {
        assertThat(read("raw", key, Map.of(), "{}").key()).isEqualTo(MessageKey.of(key));
    }

    @Test
    void routesByTheBodyWhereEdasHeadersAreQuoted() {
        Map<String, String> headers = Map.of("eda-type", "\"PLACED\"", "eda-id", "\"e1\"");
        byte[] body = "{\"eventType\":\"PLACED\",\"eventId\":\"e1\",\"payload\":{}}".getBytes(UTF_8);

        Message message = receive("ours", null, headers, body).message();

        assertThat(message.eventType()).isEqualTo("PLACED");
        assertThat(message.eventId()).isEqualTo("e1");
    }

    @Provide
    Arbitrary<String> names() {
        return Arbitraries.of("a", "\"", "\"b\"", "\\", "é", "{}")
                .list()
                .ofMinSize(1)
                .ofMaxSize(3)
                .map(parts -> String.join("", parts));
    }

    @Property(seed = "1", tries = 300)
    void readsBackWhatEdaWrote(@ForAll("names") String id, @ForAll("names") String key, @ForAll("names") String text) {
        EventEnvelope event = EventEnvelope.builder("ours", "t")
                .eventId(id)
                .key(key)
                .header(EventHeaders.SENDER, "shop")
                .header("Content-Encoding", "gzip")
                .payload(Map.of("order", key, "data", text, "total", new BigDecimal("1.10")))
                .build();
        Map<String, String> routing = Map.of("eda-type", "t", "eda-id", id);

        Map.of(
                        "ours", receive("ours", key, routing, JSON.serialize(event)),
                        "theirs", receive("theirs", key, routing, JSON.serialize(event)),
                        "raw", rawTrip("raw", BY_HEADERS, key, event),
                        "wrapped", rawTrip("wrapped", BY_FIELDS, key, event))
                .forEach((destination, received) -> assertThat(received.message())
                        .as(destination)
                        .returns("t", Message::eventType)
                        .returns(id, Message::eventId)
                        .returns(key, Message::key)
                        .returns(
                                event.payload(),
                                message -> JSON.deserialize(message.body()).payload()));
        assertThat(read("theirs", key, routing, null).key()).isEqualTo(MessageKey.of(key));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ce_", "ce-", "CE-", "Ce-", "cloudEvents_", "cloudEvents:", "cloudevents_"})
    void readsABinaryCloudEventWithItsOtherHeaders(String prefix) {
        Map<String, String> headers =
                new HashMap<>(Map.of("Content-Type", "application/json", "x-trace", "7", "tenant", "no"));
        Map.of(
                        "specversion",
                        "1.0",
                        "id",
                        "1",
                        "source",
                        "\"/crm\"",
                        "type",
                        "t",
                        "time",
                        "1801387800000",
                        "tenant",
                        "x")
                .forEach((name, value) ->
                        headers.put(prefix + (prefix.startsWith("C") ? StringUtils.capitalize(name) : name), value));

        EventEnvelope event = read("theirs", null, headers, "[]");

        assertThat(event.eventType()).isEqualTo("t");
        assertThat(event.eventId()).isEqualTo("/crm#1");
        assertThat(event.timestamp()).isEqualTo("2027-01-31T09:30:00Z");
        assertThat(event.headers()).isEqualTo(Map.of("source", "/crm", "tenant", "x", "x-trace", "7"));
        assertThat(event.payload()).hasToString("{data=[]}");
    }

    @Test
    void prefersTheAttributeToAClientsDefaultContentType() {
        Map<String, String> headers = Map.of(
                "content-type", "application/octet-stream",
                "cloudEvents_datacontenttype", "application/json",
                "cloudEvents_specversion", "1.0",
                "cloudEvents_type", "t");

        assertThat(read("theirs", null, headers, "{\"n\":1}").payload()).isEqualTo(Map.of("n", 1));
    }

    @Test
    void keepsTheHeadersOfAStructuredCloudEvent() {
        Map<String, String> headers =
                Map.of("content-type", "application/cloudevents+json", "ce-specversion", "1.0", "traceparent", "00");

        EventEnvelope event =
                read("theirs", null, headers, "{\"specversion\":\"1.0\",\"source\":\"s\",\"type\":\"t\"}");

        assertThat(event.headers()).isEqualTo(Map.of("source", "s", "traceparent", "00"));
    }

    @Test
    void letsARawDestinationsSettingsNameAnEventWithAnotherBindingsHeaders() {
        assertThat(read("raw", null, Map.of("ce-specversion", "1.0", "ce-type", "t"), "{}")
                        .eventType())
                .isEqualTo("thing");
        assertThat(read("raw", null, Map.of("ce_specversion", "1.0", "ce_type", "t"), "{}")
                        .eventType())
                .isEqualTo("t");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "X-GZIP", "gzip:UTF-8", "gzip, UTF-8"})
    void inflatesADeclaredGzipBody(String encoding) throws IOException {
        EventEnvelope event = event(receive("raw", null, Map.of("Content-Encoding", encoding), gzip("{\"n\":1}")));

        assertThat(event.payload()).isEqualTo(Map.of("n", 1));
        assertThat(event.headers()).isEmpty();
    }

    @Test
    void inflatesAnEnvelopeThatIsRoutedByItsHeaders() throws IOException {
        Map<String, String> headers = Map.of("eda-type", "t", "eda-id", "1", "content-encoding", "gzip");

        assertThat(receive("ours", null, headers, gzip("{}")).message().body())
                .asString(UTF_8)
                .isEqualTo("{}");
    }

    @Test
    void boundsWhatItInflatesAndNamesEachFault() throws IOException {
        Map<String, String> gzip = Map.of("content-encoding", "gzip");
        String largest = "{}" + " ".repeat(CompressedMessages.MAX_INFLATED_BYTES - 2);
        byte[] plain = "{}".getBytes(UTF_8);

        assertThat(event(receive("raw", null, gzip, gzip(largest))).payload()).isEmpty();
        assertThat(refusal("raw", gzip, gzip(largest + " "))).contains("larger than 4194304 bytes");
        assertThat(refusal("raw", gzip, plain)).contains("isn't valid gzip");
        assertThat(refusal("raw", Map.of("content-encoding", "zstd"), plain)).contains("is zstd");
        assertThat(read("raw", null, Map.of("content-encoding", "UTF-8"), "{}").payload())
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"raw", "theirs"})
    void saysWhereABodyIsMalformedWithoutQuotingIt(String destination) {
        Map.of(
                        "{\n\"secret\" 1}",
                        "line 2, column 10",
                        "{\"secret\":1}\n {}",
                        "line 2, column 2",
                        "{\"secret\":" + "[".repeat(1000),
                        "line 1, column 5",
                        "{\"secret\":\"\u00C0\u00AF\"}",
                        "valid UTF-8 at byte 11")
                .forEach((body, place) -> assertThat(refusal(destination, Map.of(), body.getBytes(ISO_8859_1)))
                        .contains(place)
                        .doesNotContain("secret"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ours", "theirs", "raw", "binary", "their-binary"})
    void aTenantsEventAndItsTombstoneHaveOneKeyWhichArrivesWhole(String destination) {
        for (int length : new int[] {1, 154, 155, 255}) {
            String key = "k".repeat(length);
            List<OutboundMessage> written = Stream.of("thing", EventEnvelope.TOMBSTONE)
                    .map(type -> EventEnvelope.builder(destination, type)
                            .key(key)
                            .tenant("acme")
                            .build())
                    .map(event -> new OutboundWire(topics, JSON, PublishTarget.UNLIMITED)
                            .write(topics.describe(destination), Message.of(event, JSON.serialize(event)), false))
                    .toList();

            assertThat(written.get(1).key()).isEqualTo(written.get(0).key());
            assertThat(written)
                    .allSatisfy(message -> assertThat(
                                    event(receive(destination, message.key(), message.headers(), message.body())))
                            .returns(MessageKey.of(key), EventEnvelope::key)
                            .returns("acme", EventEnvelope::tenant));
        }
    }

    @Test
    void ignoresAKeyHeaderThatBelongsToAnotherMessage() {
        Map<String, String> copied = Map.of("eda-tenant", "acme", "eda-event-key", "other");

        assertThat(read("raw", "own", copied, "{}").key()).isEqualTo(MessageKey.of("own"));
    }

    private static Destination foreign(Raw raw) {
        return new Destination(null, null, null, new Destination.Foreign("address", EdaListener.Start.UNSET, raw));
    }

    private Received rawTrip(String destination, Raw raw, String key, EventEnvelope event) {
        return receive(destination, key, RawMessages.headers(raw, event), RawMessages.body(raw, event));
    }

    private Received receive(String destination, String key, Map<String, String> headers, byte[] body) {
        Topic topic = topics.describe(destination);
        return wire.read(
                new InboundMessage(topic, topic.partition(0), 0, key, headers, body, Instant.EPOCH, () -> "place"));
    }

    @Test
    void anUnreadableMessageStaysItsTenantsUnlessThatIsWhatIsUnreadable() {
        String key = TenantNames.qualify("acme", "42");

        Message message = receive("wrapped", key, Map.of(EventHeaders.TENANT, "acme"), new byte[] {1})
                .message();

        assertThat(List.of(message.eventType(), message.key(), message.tenant()))
                .containsExactly(Message.UNREADABLE, key, "acme");
        assertThat(receive("wrapped", key, Map.of(EventHeaders.TENANT, " "), new byte[] {1})
                        .message()
                        .tenant())
                .isNull();
    }

    private EventEnvelope read(String destination, String key, Map<String, String> headers, String body) {
        return event(receive(destination, key, headers, body == null ? null : body.getBytes(UTF_8)));
    }

    private static EventEnvelope event(Received received) {
        assertThat(received.unreadable()).isNull();
        return JSON.deserialize(received.message().body());
    }

    /** The reason, of a dead letter that has the bytes as they were sent. */
    private String refusal(String destination, Map<String, String> headers, byte[] body) {
        Received received = receive(destination, null, headers, body);
        assertThat(received.message().body()).isEqualTo(body);
        return received.unreadable();
    }

    private static String quoted(String text) {
        return JsonMapper.shared().writeValueAsString(text);
    }

    private static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(bytes)) {
            gzip.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}
