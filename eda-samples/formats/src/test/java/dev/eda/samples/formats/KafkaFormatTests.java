package dev.eda.samples.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.eda.DataSubject;
import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.EventSerializationException;
import dev.eda.MessageKey;
import dev.eda.PersonalData;
import dev.eda.engine.Engine;
import dev.eda.samples.formats.avro.Closed;
import dev.eda.samples.formats.avro.Opened;
import dev.eda.samples.formats.avro.ParcelShipped;
import dev.eda.samples.formats.protobuf.ParcelScanned;
import dev.eda.testbed.BrokerServer;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** The sample on a real Kafka, beside another party's clients. */
class KafkaFormatTests {

    static class Doors {
        final Queue<EventEnvelope> heard = new ConcurrentLinkedQueue<>();

        @EdaListener(value = "*", destinations = "doors")
        void on(EventEnvelope event) {
            heard.add(event);
        }
    }

    private static final Instant NOON = Instant.parse("2027-01-31T12:00:00.250Z");
    private static final StandInRegistry registry = new StandInRegistry();
    private static final Apicurio apicurio = new Apicurio(registry);
    private static Map<String, Object> kafka;
    private static KafkaProducer<String, byte[]> producer;
    private static ConfigurableApplicationContext app;
    private static Tracking tracking;

    @BeforeAll
    static void start() throws Exception {
        String address = BrokerServer.shared("kafka").properties().get("spring.kafka.bootstrap-servers");
        kafka = Map.of("bootstrap.servers", address);
        try (Admin admin = Admin.create(kafka)) {
            admin.createTopics(Stream.of("shipped-parcels", "depot-scans")
                            .map(name -> new NewTopic(name, 1, (short) 1))
                            .toList())
                    .all()
                    .get();
        }
        producer = new KafkaProducer<>(kafka, new StringSerializer(), new ByteArraySerializer());
        app = new SpringApplicationBuilder(FormatsApplication.class, Doors.class)
                .registerShutdownHook(false)
                .run(
                        "--spring.kafka.bootstrap-servers=" + address,
                        "--eda.schema-registry.url=" + registry.url(),
                        "--eda.master-key=" + Base64.getEncoder().encodeToString(new byte[32]),
                        "--eda.destinations.doors.format=avro",
                        "--eda.destinations.doors.partitions=1");
        tracking = app.getBean(Tracking.class);
    }

    @AfterAll
    static void stop() {
        app.close();
        producer.close();
        registry.close();
    }

    @BeforeEach
    void forget() {
        Stream.of(tracking.shipped, tracking.insured, tracking.scans, app.getBean(Doors.class).heard)
                .forEach(Queue::clear);
    }

    private static ConditionFactory soon() {
        return await().atMost(Duration.ofSeconds(60)).pollInterval(Duration.ofMillis(20));
    }

    private static void send(String topic, String key, byte[] body) throws Exception {
        producer.send(new ProducerRecord<>(topic, key, body)).get();
    }

    private static ConsumerRecord<String, byte[]> recordOf(String topic, String key) {
        try (KafkaConsumer<String, byte[]> consumer =
                new KafkaConsumer<>(kafka, new StringDeserializer(), new ByteArrayDeserializer())) {
            TopicPartition partition = new TopicPartition(topic, 0);
            consumer.assign(List.of(partition));
            consumer.seek(partition, 0);
            return soon().pollInSameThread()
                    .until(
                            () -> consumer.poll(Duration.ofMillis(100)).records(partition).stream()
                                    .filter(record -> key.equals(record.key()))
                                    .findFirst(),
                            Optional::isPresent)
                    .orElseThrow();
        }
    }

    @Test
    void avroGoesBothWays() throws Exception {
        ParcelShipped theirs = new ParcelShipped("theirs", new BigDecimal("100.01"), NOON, "post");
        ParcelShipped ours = new ParcelShipped("ours", new BigDecimal("100.00"), NOON, null);
        send("shipped-parcels", "theirs", apicurio.avroWriter().serialize("shipped-parcels", theirs));
        app.getBean(Shipping.class).ship("ours", ours.getPostage(), NOON);

        ConsumerRecord<String, byte[]> written = recordOf("shipped-parcels", "ours");
        assertThat(apicurio.avroReader().deserialize("shipped-parcels", written.value()))
                .isEqualTo(ours);
        assertThat(written.headers().lastHeader("eda-schema")).isNull();
        assertThat(registry.versionsOf("shipped-parcels-value")).isNotEmpty();
        soon().untilAsserted(() -> assertThat(tracking.shipped).containsExactlyInAnyOrder(theirs, ours));
        soon().untilAsserted(() ->
                assertThat(tracking.insured).containsExactly(new Tracking.Charge("theirs", theirs.getPostage(), NOON)));
    }

    @Test
    void bareProtobufGoesBothWays() throws Exception {
        ParcelScanned ours = ParcelScanned.newBuilder()
                .setParcelId("ours")
                .setWeightGrams(Long.MAX_VALUE)
                .build();
        send("depot-scans", "empty", new byte[0]);
        app.getBean(Shipping.class).scan(ours);

        assertThat(recordOf("depot-scans", "ours").value()).isEqualTo(ours.toByteArray());
        soon().untilAsserted(() ->
                assertThat(tracking.scans).containsExactlyInAnyOrder(ParcelScanned.getDefaultInstance(), ours));
    }

    @Test
    void onEdasOwnDestinationWhatIsPublishedIsWhatArrives() {
        EventPublisher events = app.getBean(EventPublisher.class);
        events.publish(EventEnvelope.builder("doors", "door.opened")
                .payload(new Opened(1))
                .key(MessageKey.of("front", "lock"))
                .eventId("e1")
                .version(2)
                .timestamp(NOON)
                .tenant("acme")
                .header("region", "north")
                .build());
        events.publish("doors", "door.closed", new Closed(2));
        events.publish(EventEnvelope.tombstone("doors", "back"));

        Queue<EventEnvelope> heard = app.getBean(Doors.class).heard;
        soon().untilAsserted(() -> assertThat(heard)
                .extracting(EventEnvelope::eventType)
                .containsExactlyInAnyOrder("door.opened", "door.closed", EventEnvelope.TOMBSTONE));
        assertThat(heard)
                .filteredOn(event -> event.eventId().equals("e1"))
                .singleElement()
                .satisfies(event -> {
                    assertThat(List.of(
                                    event.key(), event.version(), event.timestamp(), event.tenant(), event.payload()))
                            .containsExactly(MessageKey.of("front", "lock"), 2, NOON, "acme", Map.of("door", 1));
                    assertThat(event.headers())
                            .containsOnlyKeys("region", "eda-tenant", "x-sender", "x-correlation-id", "x-causation-id");
                });
        assertThat(registry.versionsOf("eda.doors-" + Closed.class.getName())).hasSize(1);
    }

    @Test
    void anOutageOfTheRegistryDelaysOnlyWhatNeedsItAndLosesNothing() throws Exception {
        // Neither schema is known to the application yet.
        int id = registry.add("other", "AVRO", ParcelShipped.getClassSchema().toString());
        registry.add("eda.doors-door.locked", "AVRO", Closed.getClassSchema().toString());
        List<ParcelShipped> parcels = IntStream.range(0, 20)
                .mapToObj(n -> new ParcelShipped("p" + n, new BigDecimal("1.00"), NOON, null))
                .toList();
        long deadBefore = app.getBean(DeadLetters.class).count(DeadLetterFilter.all());
        registry.failWith = 503;
        try {
            for (ParcelShipped parcel : parcels) {
                byte[] framed = apicurio.avroWriter().serialize("shipped-parcels", parcel);
                send(
                        "shipped-parcels",
                        "same",
                        parcel.equals(parcels.get(0))
                                ? StandInRegistry.frame(id, Arrays.copyOfRange(framed, 5, framed.length))
                                : framed);
            }
            app.getBean(EventPublisher.class).publish("doors", "door.locked", Map.of("door", 4));
            soon().untilAsserted(() -> assertThat(
                            app.getBean(Engine.class).problems().toString())
                    .contains("Events of parcels wait for their schema", "Events for doors wait in the outbox", "503"));

            app.getBean(Shipping.class)
                    .scan(ParcelScanned.newBuilder().setParcelId("meanwhile").build());
            soon().until(() -> tracking.scans.size() == 1);
            assertThat(tracking.shipped).isEmpty();
        } finally {
            registry.failWith = 0;
        }
        soon().untilAsserted(() -> assertThat(tracking.shipped).containsExactlyElementsOf(parcels));
        soon().until(() -> app.getBean(Doors.class).heard.size() == 1
                && app.getBean(Engine.class).problems().isEmpty());
        assertThat(app.getBean(DeadLetters.class).count(DeadLetterFilter.all())).isEqualTo(deadBefore);
    }

    @Test
    void badBytesAndAnUnknownIdAreDeadLettersThatHoldNothingUp() throws Exception {
        ParcelShipped good = new ParcelShipped("good", new BigDecimal("1.00"), NOON, null);
        byte[] framed = apicurio.avroWriter().serialize("shipped-parcels", good);
        send("shipped-parcels", "k", Arrays.copyOf(framed, 8));
        send("shipped-parcels", "k", StandInRegistry.frame(4711, new byte[1]));
        send("shipped-parcels", "k", framed);

        soon().untilAsserted(() -> assertThat(tracking.shipped).containsExactly(good));
        soon().untilAsserted(() -> assertThat(app.getBean(DeadLetters.class).find(DeadLetterFilter.all()))
                .extracting(DeadLetterEntry::exceptionMessage)
                .containsExactlyInAnyOrder(
                        "The message can't be read as AVRO at 'parcelId': a value is longer than the message",
                        "The schema registry has no schema with the id 4711"));
    }

    @Test
    void publishRefusesWhatTheSchemaCannotHold() {
        assertThatThrownBy(() -> app.getBean(Shipping.class).ship("p", new BigDecimal("0.001"), NOON))
                .isInstanceOf(EventSerializationException.class);
    }

    record Visitor(@DataSubject String id, @PersonalData String name) {}

    @Test
    void personalDataNeverLeavesInTheClear() {
        assertThatThrownBy(() ->
                        app.getBean(EventPublisher.class).publish("doors", "door.visited", new Visitor("v1", "Ann")))
                .isInstanceOf(EventSerializationException.class)
                .hasMessageContaining("@PersonalData");
    }
}
