package dev.eda.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EdaEvent;
import dev.eda.EventEnvelope;
import dev.eda.EventKey;
import dev.eda.EventSerializationException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.springframework.util.Assert;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.json.JsonMapper;

class EarlyBindingTests {

    private static final String PAYLOAD = """
            {"id":"o-1","other":{"a":[1]},"lines":[{"sku":"é","count":2},{}]}""";
    private static final String ENVELOPE = """
            {"eventType":"placed","destination":"d","eventId":"e","key":"k","timestamp":"2027-01-31T08:30:00.250Z",\
            "version":2,"headers":{"a":"1"},"payload":%s}""".formatted(PAYLOAD);
    private static final String CLOUD_EVENT = """
            {"specversion":"1.0","id":"e","source":"s","type":"placed","destination":"d",\
            "time":"2027-01-31T08:30:00Z","dataversion":2,"data":%s,"subject":"after"}""".formatted(PAYLOAD);

    record Line(String sku, Integer count) {}

    @EdaEvent(type = "placed", destination = "d", version = 2)
    record Placed(@EventKey String id, List<Line> lines) {}

    @EdaEvent(type = "placed", destination = "d", version = 2)
    record Counted(String id) {
        static final AtomicInteger made = new AtomicInteger();

        Counted {
            made.incrementAndGet();
            Assert.hasText(id, "No id");
        }
    }

    @Retention(RetentionPolicy.RUNTIME)
    @interface Encrypted {}

    @EdaEvent(type = "secret", destination = "d")
    record Secret(@Encrypted String id) {}

    @EdaEvent(type = "changed", destination = "d")
    record Changed(String id) {
        Changed {
            id = id + Thread.currentThread().getName();
        }
    }

    @EdaEvent(type = "open", destination = "d")
    record Open(Map<String, Object> anything) {}

    private final JsonEventSerializer json = serializer(JsonMapper.shared(), Placed.class);

    private static JsonEventSerializer serializer(JsonMapper mapper, Class<?> read) {
        Payloads payloads = new Payloads(mapper);
        payloads.expectReader(read);
        return new JsonEventSerializer(payloads, JsonEventSerializer.Format.JSON);
    }

    private static EventEnvelope read(JsonEventSerializer json, String text) {
        return json.deserialize(text.getBytes(UTF_8), "placed");
    }

    @Property(seed = "1", tries = 10_000)
    void givesWhatBindingLaterGivesAlsoForDamagedBytes(@ForAll Random random) {
        byte[] bytes = (random.nextBoolean() ? ENVELOPE : CLOUD_EVENT).getBytes(UTF_8);
        for (int left = random.nextInt(4); left > 0; left--) {
            bytes[random.nextInt(bytes.length)] =
                    (byte) (random.nextBoolean() ? random.nextInt() : "\"\\{}[],: 1".charAt(random.nextInt(10)));
        }

        assertThat(outcome(() -> json.deserialize(bytes, "placed"))).isEqualTo(outcome(() -> json.deserialize(bytes)));
    }

    private static Object outcome(Supplier<EventEnvelope> reading) {
        return orFailure(() -> {
            EventEnvelope event = reading.get();
            return List.of(
                    orFailure(() -> event.payloadAs(Placed.class)),
                    orFailure(event::toMap),
                    new String(event.rawPayload().toJson(), UTF_8));
        });
    }

    private static Object orFailure(Supplier<Object> step) {
        try {
            return step.get();
        } catch (EventSerializationException e) {
            return e.toString();
        }
    }

    @Test
    void bindsOnceWhileReadingAndOnlyTheVersionOfTheClass() {
        JsonEventSerializer counting = serializer(JsonMapper.shared(), Counted.class);
        read(counting, ENVELOPE);
        for (String text : List.of(ENVELOPE, CLOUD_EVENT)) {
            Counted.made.set(0);
            EventEnvelope event = read(counting, text);
            assertThat(Counted.made).hasValue(1);
            assertThat(event.payloadAs(Counted.class).id()).isEqualTo("o-1");
            read(counting, text.replace("version\":2", "version\":1"));
            assertThat(Counted.made).hasValue(1);
        }

        EventEnvelope refused = read(counting, ENVELOPE.replace("o-1", ""));
        assertThatThrownBy(() -> refused.payloadAs(Counted.class))
                .hasMessageContaining("the constructor refused it")
                .hasRootCauseMessage("No id");
    }

    @Test
    void givesEachReaderAnObjectOfItsOwn() {
        EventEnvelope event = read(json, ENVELOPE);

        assertThat(event.payloadAs(Map.class).get("id")).isEqualTo("o-1");
        event.payloadAs(Placed.class).lines().clear();
        assertThat(event.payloadAs(Placed.class).lines()).hasSize(2);
    }

    @Test
    void refusesAPayloadWithNoneOfTheFields() {
        EventEnvelope event = read(json, ENVELOPE.replace(PAYLOAD, "{\"other\":1}"));

        assertThatThrownBy(() -> event.payloadAs(Placed.class)).hasMessageContaining("none of the fields");
    }

    @Test
    void leavesClassesAloneWhoseValuesMayDependOnTheThread() {
        Payloads payloads = new Payloads(JsonMapper.shared());
        assertThat(payloads.earlyBindingOf("placed")).isNull();
        List.of(Placed.class, Secret.class, Changed.class, Open.class).forEach(payloads::expectReader);

        assertThat(List.of("placed", "secret", "changed", "open", "unknown"))
                .filteredOn(type -> payloads.earlyBindingOf(type) != null)
                .containsExactly("placed");
    }

    @Test
    void keepsToTheApplicationsSettingsForParsing() {
        JsonMapper strict = JsonMapper.builder()
                .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                .build();
        JsonMapper limited = new JsonMapper(JsonFactory.builder()
                .streamReadConstraints(
                        StreamReadConstraints.builder().maxStringLength(100).build())
                .build());
        JsonMapper lenient = JsonMapper.builder()
                .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
                .build();
        EventEnvelope doubled = read(serializer(strict, Placed.class), ENVELOPE.replace("other", "lines\":[],\"x"));
        EventEnvelope large = read(serializer(limited, Placed.class), ENVELOPE.replace("o-1", "o".repeat(10_000)));

        assertThatThrownBy(() -> doubled.payloadAs(Placed.class)).isInstanceOf(EventSerializationException.class);
        assertThatThrownBy(() -> large.payloadAs(Placed.class)).isInstanceOf(EventSerializationException.class);
        assertThatThrownBy(() -> read(serializer(lenient, Placed.class), ENVELOPE.replace("{}]", "]")))
                .hasMessageContaining("malformed JSON");
    }
}
