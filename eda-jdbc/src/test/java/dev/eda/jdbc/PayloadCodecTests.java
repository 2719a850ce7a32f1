package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.DeliveryContext;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.EventSerializer;
import dev.eda.PayloadCodec;
import dev.eda.test.TestBus;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/** Events in a binary format, beside JSON ones. */
class PayloadCodecTests {

    private static final String BITS = "application/x-bits";

    @RegisterExtension
    final Apps apps = new Apps();

    private final Queue<String> heard = new ConcurrentLinkedQueue<>();

    /** Jackson can't read this class back, so only the codec can have carried it. */
    record Seats(BitSet taken) {}

    static class BitsCodec implements PayloadCodec {

        @Override
        public String contentType() {
            return BITS;
        }

        @Override
        public boolean supports(Class<?> type) {
            return type == Seats.class;
        }

        @Override
        public byte[] encode(Object payload) {
            return ((Seats) payload).taken().toByteArray();
        }

        @Override
        public Object decode(byte[] bytes, Type type) {
            return new Seats(BitSet.valueOf(bytes));
        }
    }

    static class SecondBitsCodec extends BitsCodec {}

    static class OwnSerializer implements EventSerializer {

        @Override
        public byte[] serialize(EventEnvelope envelope) {
            byte[] json = JsonMapper.shared().writeValueAsBytes(envelope.toMap());
            return ByteBuffer.allocate(1 + json.length).put((byte) 0).put(json).array();
        }

        @Override
        public EventEnvelope deserialize(byte[] bytes) {
            Map<String, Object> fields =
                    JsonMapper.shared().readerForMapOf(Object.class).readValue(bytes, 1, bytes.length - 1);
            return EventEnvelope.fromMap(fields);
        }
    }

    @Component("hall")
    record Hall(Apps.Heard heard) {

        @EdaListener("booked")
        void on(Seats seats, EventEnvelope event, DeliveryContext delivery) {
            if (seats.taken().get(13) && !delivery.replay()) {
                throw new IllegalStateException("Unlucky");
            }
            heard.lines().add(event.contentType() + " " + seats.taken());
        }

        @EdaListener("counted")
        void onCount(EventEnvelope event) {
            heard.add(event.contentType(), event);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"eda.provider=memory", "eda.provider=database", "eda.serialization-format=cloudevents"})
    void anEventKeepsItsContentTypeThroughADeadLetterAndItsReplay(String setting) {
        publishFailAndReplay(apps.start(Databases.H2.create(), heard, List.of(BitsCodec.class, Hall.class), setting));
    }

    @Test
    void theApplicationsOwnSerializerCarriesItToo() {
        String url = Databases.H2.create();
        publishFailAndReplay(apps.start(url, heard, List.of(BitsCodec.class, OwnSerializer.class, Hall.class)));

        assertThat(Apps.jdbc(url).queryForList("select body from eda_log", byte[].class))
                .isNotEmpty()
                .allMatch(body -> body[0] == 0);
    }

    private void publishFailAndReplay(ConfigurableApplicationContext app) {
        EventPublisher events = app.getBean(EventPublisher.class);
        DeadLetters deadLetters = app.getBean(DeadLetters.class);
        Seats unlucky = seats(13);
        events.publish("hall", "counted", Map.of("n", 1));
        events.publish("hall", "booked", seats());
        events.publish(EventEnvelope.builder("hall", "booked")
                .key("a")
                .payload(unlucky)
                .build());
        unlucky.taken().clear();
        TestBus.of(app).settle();

        assertThat(heard).containsExactlyInAnyOrder("application/json 1", BITS + " {}");
        DeadLetterEntry dead = deadLetters.find(DeadLetterFilter.all()).get(0);
        assertThat(dead.envelope().contentType()).isEqualTo(BITS);
        assertThat(dead.envelope().payloadAs(Seats.class)).isEqualTo(seats(13));
        assertThat(dead.envelope().payload()).isEqualTo(Map.of("data_base64", "ACA="));

        heard.clear();
        deadLetters.replay(dead.id());
        TestBus.of(app).awaitIdle();

        assertThat(heard).containsExactly(BITS + " {13}");
    }

    @Test
    void aReaderWithoutTheCodecKeepsTheEventUntilItHasOne() {
        String url = Databases.H2.create();
        ConfigurableApplicationContext lacking = apps.start(url, heard, List.of(Hall.class));
        apps.start(url, heard, List.of(BitsCodec.class), "spring.application.name=box-office")
                .getBean(EventPublisher.class)
                .publish("hall", "booked", seats(2));
        DeadLetters deadLetters = lacking.getBean(DeadLetters.class);

        await().untilAsserted(() -> assertThat(deadLetters.find(DeadLetterFilter.all()))
                .singleElement()
                .extracting(DeadLetterEntry::exceptionMessage)
                .asString()
                .contains("No PayloadCodec bean reads the content type " + BITS));

        lacking.close();
        ConfigurableApplicationContext mended = apps.start(url, heard, List.of(BitsCodec.class, Hall.class));
        mended.getBean(DeadLetters.class).replay(DeadLetterFilter.all());
        TestBus.of(mended).awaitIdle();

        assertThat(heard).containsExactly(BITS + " {2}");
    }

    @Test
    void twoCodecsOfOneContentTypeStopTheStart() {
        assertThatThrownBy(
                        () -> apps.start(Databases.H2.create(), heard, List.of(BitsCodec.class, SecondBitsCodec.class)))
                .hasStackTraceContaining("Give it a content type of its own");
    }

    private static Seats seats(int... numbers) {
        BitSet taken = new BitSet();
        for (int number : numbers) {
            taken.set(number);
        }
        return new Seats(taken);
    }
}
