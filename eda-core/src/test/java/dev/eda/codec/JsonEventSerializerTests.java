package dev.eda.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.EventSerializer;
import dev.eda.MessageKey;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.json.JsonMapper;

class JsonEventSerializerTests {

    private static final String WIRE = "{\"eventType\":\"t\",\"destination\":\"d\",\"headers\":{},\"eventId\":\"e\","
            + "\"timestamp\":\"2027-01-31T08:30:00Z\",\"payload\":{\"order_id\":\"é}\"}}";

    private final EventSerializer json = new JsonEventSerializer(JsonMapper.shared());

    record Placed(String orderId) {}

    record Tagged(Map<String, String> tags) {}

    private EventEnvelope read(String text) {
        return json.deserialize(text.getBytes(UTF_8));
    }

    @Provide
    Arbitrary<Map<String, Object>> payloads() {
        return objects(2);
    }

    private static Arbitrary<Map<String, Object>> objects(int depth) {
        Arbitrary<Object> scalars = Arbitraries.<Object>oneOf(
                        texts(),
                        Arbitraries.longs(),
                        Arbitraries.bigDecimals(),
                        Arbitraries.doubles(),
                        Arbitraries.of(true, false))
                .injectNull(0.1);
        Arbitrary<Object> values = depth == 0
                ? scalars
                : Arbitraries.<Object>oneOf(scalars, scalars.list().ofMaxSize(3), objects(depth - 1));
        return Arbitraries.maps(texts(), values).ofMaxSize(4);
    }

    @Provide
    static Arbitrary<String> texts() {
        return Arbitraries.of("a", "\"", "\\", "}", "{", "\0", "\n", "é", "😀")
                .list()
                .ofMaxSize(6)
                .map(parts -> String.join("", parts));
    }

    @Property(seed = "1", tries = 500)
    void readsBackWhatItWrote(@ForAll("payloads") Map<String, Object> payload, @ForAll("texts") String header) {
        EventEnvelope event = EventEnvelope.builder("d", "t")
                .key(MessageKey.of("p", "c"))
                .version(3)
                .header("h", header)
                .payload(payload)
                .build();
        assertThat(json.deserialize(json.serialize(event)).toMap()).isEqualTo(event.toMap());
    }

    @Provide
    Arbitrary<Map<String, String>> headers() {
        Arbitrary<String> names = Arbitraries.of(
                "tenant",
                "Tenant",
                "x-sender",
                "id",
                "data",
                "source",
                "subject",
                "time",
                "edaheaders",
                "payload",
                "é");
        return Arbitraries.maps(names, Arbitraries.oneOf(texts(), Arbitraries.of("plain", "\177", "\u0085")))
                .ofMaxSize(5);
    }

    @Property(seed = "3", tries = 500)
    void readsBackACloudEventThatHoldsOnlyWhatTheSpecificationAllows(
            @ForAll("payloads") Map<String, Object> payload, @ForAll("headers") Map<String, String> headers) {
        EventEnvelope event = EventEnvelope.builder("d", "t")
                .eventId("1")
                .key(MessageKey.of("p", "c"))
                .version(3)
                .headers(headers)
                .payload(payload)
                .build();

        byte[] bytes = new JsonEventSerializer(
                        new Payloads(JsonMapper.shared()), JsonEventSerializer.Format.CLOUDEVENTS)
                .serialize(event);

        assertThat(json.deserialize(bytes).toMap()).isEqualTo(event.toMap());
        assertThat(JsonMapper.shared().readTree(bytes).properties()).allSatisfy(attribute -> {
            assertThat(attribute.getKey()).matches("[a-z0-9]{1,20}");
            assertThat(attribute.getValue().isString() ? attribute.getValue().asString() : "x")
                    .matches("\\P{Cc}+");
        });
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "\"data\":null                                                         | {}",
                "\"data\":[]                                                           | {data=[]}",
                "\"data\":\"{\\\"n\\\":1}\"                                            | {n=1}",
                "\"data\":\"{\\\"n\\\":1}\",\"datacontenttype\":\"text/plain\"         | {data={\"n\":1}}",
                "\"data\":[1]                                                          | {data=[1]}",
                "\"data\":\"text\",\"datacontenttype\":\"text/plain\"                  | {data=text}",
                "\"data_base64\":\"eyJuIjoxfQ==\",\"datacontenttype\":\"Application/JSON\" | {n=1}",
                "\"data_base64\":\"AAE=\"                                              | {data_base64=AAE=}"
            })
    void makesAPayloadOfAnyCloudEventsData(String data, String payload) {
        assertThat(
                        read("{\"specversion\":\"1.0\",\"id\":\"1\",\"source\":\"s\",\"type\":\"t\",\"destination\":\"d\",\"time\":\"2027-01-31t08:30:00z\","
                                        + data + "}")
                                .payload())
                .hasToString(payload);
    }

    @Property(seed = "2", tries = 3000)
    void readsDamagedBytesOrFailsWithItsOwnException(@ForAll int place, @ForAll byte damage) {
        byte[] bytes = WIRE.getBytes(UTF_8);
        bytes[Math.floorMod(place, bytes.length)] = damage;
        Throwable thrown = catchThrowable(() -> json.deserialize(bytes).payload());
        if (thrown != null) {
            assertThat(thrown).isInstanceOf(EventSerializationException.class);
        }
    }

    @Property(seed = "4", tries = 5000)
    void readsDamagedBytesAsTheirMapWouldBeRead(@ForAll Random random) {
        byte[] bytes = """
                {"eventType":"t","destination":"d","eventId":"e","key":"k","compactionKey":"c",\
                "timestamp":"2027-01-31T08:30:00.250Z","version":2,"headers":{"a":"1","b":2},\
                "payload":{"n":[1,{"m":"x"}]}}""".getBytes(UTF_8);
        for (int left = random.nextInt(3); left > 0; left--) {
            bytes[random.nextInt(bytes.length)] = (byte) "\"\\{}[],: 019abn\n".charAt(random.nextInt(16));
        }
        assertThat(mapOrNull(() -> json.deserialize(bytes)))
                .isEqualTo(mapOrNull(() -> EventEnvelope.fromMap(
                        JsonMapper.shared().readerForMapOf(Object.class).readValue(bytes))));
    }

    private static @Nullable Map<String, Object> mapOrNull(Supplier<EventEnvelope> reading) {
        try {
            return reading.get().toMap();
        } catch (EventSerializationException | JacksonException unreadable) {
            return null;
        }
    }

    @Property(seed = "5", tries = 2000)
    void writesAndReadsATimeAsTheJdkDoes(@ForAll Random random) {
        Instant time = Instant.ofEpochSecond(
                random.nextLong(-70_000_000_000L, 300_000_000_000L),
                random.nextInt(1000) * List.of(0, 1, 1_000, 1_000_000).get(random.nextInt(4)));
        byte[] bytes =
                json.serialize(EventEnvelope.builder("d", "t").timestamp(time).build());

        assertThat(bytes).asString(UTF_8).contains("\"timestamp\":\"" + time + "\"");
        assertThat(json.deserialize(bytes).timestamp()).isEqualTo(time);
    }

    @Test
    void letsTheApplicationsSettingsShapeOnlyThePayload() {
        JsonMapper mapper = JsonMapper.builder()
                .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .enable(DateTimeFeature.WRITE_DATES_AS_TIMESTAMPS)
                .build();
        EventSerializer snake = new JsonEventSerializer(mapper);
        byte[] bytes = snake.serialize(EventEnvelope.builder("d", "t")
                .eventId("e")
                .timestamp(Instant.parse("2027-01-31T08:30:00Z"))
                .payload(new Payloads(mapper).capture(new Placed("é}")))
                .build());
        assertThat(new String(bytes, UTF_8)).isEqualTo(WIRE);
        assertThat(snake.deserialize(bytes).payloadAs(Placed.class)).isEqualTo(new Placed("é}"));
    }

    @Test
    void writesAnotherContentTypeInBase64InBothFormats() {
        String envelope = "{\"eventType\":\"t\",\"destination\":\"d\",\"headers\":{},\"eventId\":\"e\","
                + "\"timestamp\":\"2027-01-31T08:30:00Z\",\"contentType\":\"application/avro\",\"payload\":{\"data_base64\":\"AP8=\"}}";
        EventEnvelope event = read(envelope);
        byte[] cloudEvent = new JsonEventSerializer(
                        new Payloads(JsonMapper.shared()), JsonEventSerializer.Format.CLOUDEVENTS)
                .serialize(event);

        assertThat(event.contentType()).isEqualTo("application/avro");
        assertThat(json.serialize(event)).asString(UTF_8).isEqualTo(envelope);
        assertThat(cloudEvent)
                .asString(UTF_8)
                .contains("\"datacontenttype\":\"application/avro\"", "\"data_base64\":\"AP8=\"")
                .doesNotContain("\"data\"");
        assertThat(json.deserialize(cloudEvent)).isEqualTo(event);
    }

    @Test
    void takesTheContentTypeOfABinaryCloudEvent() {
        Map<String, String> attributes = Map.of(
                "specversion",
                "1.0",
                "id",
                "1",
                "type",
                "t",
                "destination",
                "d",
                "time",
                "2027-01-31T08:30:00Z",
                "datacontenttype",
                "application/avro");

        EventEnvelope event = EventEnvelope.fromMap(new JsonEventSerializer(JsonMapper.shared())
                .fieldsOfBinaryCloudEvent(attributes, Map.of(), new byte[] {0, -1}));

        assertThat(event.contentType()).isEqualTo("application/avro");
        assertThat(event.payloadAs("data_base64", byte[].class)).containsExactly(0, -1);
    }

    @Test
    void ignoresAContentTypeBesideAJsonPayload() {
        assertThat(read(WIRE.replace("\"headers\"", "\"contentType\":\"text/json\",\"headers\"")))
                .isEqualTo(read(WIRE));
    }

    @Test
    void readsWhatPhpWrites() {
        String php = """
                {"eventType":"a\\/b","destination":"d","payload":%s,"headers":[],"eventId":"e",
                 "timestamp":"2027-01-31T09:30:00+01:00"}""";
        assertThat(read(php.formatted("[]")).payload()).isEmpty();
        assertThat(read(php.formatted("[]")).eventType()).isEqualTo("a/b");
        assertThat(read(php.formatted("{\"tags\":[]}")).payloadAs(Tagged.class)).isEqualTo(new Tagged(Map.of()));
    }

    @Test
    void readsWhatPythonWrites() {
        EventEnvelope event = read("""
                {"payload": {"total": 1.10}, "event_type": "t", "event_id": 7, "destination": "d", "key": null,
                 "timestamp": "2027-01-31 08:30:00.123456+00:00", "unknown": {"payload": [1]}}""");
        assertThat(event.toMap())
                .isEqualTo(Map.of(
                        "eventType",
                        "t",
                        "destination",
                        "d",
                        "eventId",
                        "7",
                        "headers",
                        Map.of(),
                        "timestamp",
                        "2027-01-31T08:30:00.123456Z",
                        "payload",
                        Map.of("total", new BigDecimal("1.10"))));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2027-01-31T09:30:00+01:00",
                "2027-01-31T09:30:00+0100",
                "2027-01-31T09:30:00+01",
                "2027-01-31t08:30z",
                "2027-01-31 03:00:00.000-05:30"
            })
    void readsEachSpellingOfATime(String time) {
        assertThat(read(WIRE.replace("2027-01-31T08:30:00Z", time)).timestamp()).isEqualTo("2027-01-31T08:30:00Z");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"1801384200.25", "1.80138420025E9", "1801384200250", "\" 1801384200250\"", "1801384200250000"})
    void readsATimeSinceTheEpoch(String time) {
        assertThat(read(WIRE.replace("\"2027-01-31T08:30:00Z\"", time)).timestamp())
                .isEqualTo("2027-01-31T08:30:00.250Z");
    }

    @Test
    void readsAPayloadOrAWholeEnvelopeInAString() {
        String payload = "{\"order_id\":\"é}\"}";

        assertThat(read(WIRE.replace(payload, JsonMapper.shared().writeValueAsString(payload))))
                .isEqualTo(read(WIRE));
        assertThat(read(JsonMapper.shared().writeValueAsString(WIRE))).isEqualTo(read(WIRE));
        assertThatThrownBy(() -> read(WIRE.replace(payload, "\"text\"")))
                .hasMessageContaining("'payload' must be an object");
    }

    @Test
    void skipsAByteOrderMarkAndSpace() {
        assertThat(read("\uFEFF \n" + WIRE + "\n").payload()).isEqualTo(Map.of("order_id", "é}"));
    }

    @Test
    void refusesGarbageWithoutQuotingIt() {
        for (String text : List.of(
                "",
                "null",
                "[]",
                "{}",
                "secret",
                "{\"a\":secret}",
                WIRE + "{}",
                WIRE.substring(0, WIRE.length() - 2),
                WIRE.replace("00Z", "00"),
                WIRE.replace("01-31", "02-31"),
                WIRE.replace("01-31T08:30:00", "02-31T08:30:00.000"),
                "{\"a\":" + "[".repeat(100_000))) {
            assertThatThrownBy(() -> read(text))
                    .isInstanceOf(EventSerializationException.class)
                    .hasMessageNotContaining("secret")
                    .hasNoCause();
        }
        assertThatThrownBy(() -> json.deserialize(WIRE.getBytes(StandardCharsets.UTF_16)))
                .isInstanceOf(EventSerializationException.class);
    }
}
