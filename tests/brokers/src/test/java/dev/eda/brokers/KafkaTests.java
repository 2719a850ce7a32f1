package dev.eda.brokers;

import static dev.eda.brokers.PlainKafka.done;
import static dev.eda.brokers.Site.numbers;
import static dev.eda.brokers.Site.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.eda.EventEnvelope;
import dev.eda.brokers.PlainClient.Plain;
import dev.eda.brokers.Site.App;
import dev.eda.brokers.Site.Everything;
import dev.eda.brokers.Site.Legacy;
import dev.eda.brokers.Site.Steps;
import dev.eda.test.conformance.Step;
import dev.eda.test.conformance.Threads;
import dev.eda.testbed.KafkaServer;
import dev.eda.workers.EngineClock;
import io.cloudevents.CloudEvent;
import io.cloudevents.core.builder.CloudEventBuilder;
import io.cloudevents.kafka.CloudEventDeserializer;
import io.cloudevents.kafka.CloudEventSerializer;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.springframework.boot.health.contributor.Status;
import org.springframework.kafka.core.ProducerFactory;

class KafkaTests extends BrokerTests {

    private PlainKafka plain;

    KafkaTests() {
        super("kafka");
    }

    @Override
    public PlainKafka plain() {
        plain = plain != null ? plain : site.keep(new PlainKafka((KafkaServer) server()));
        return plain;
    }

    @Test
    void createsTopicsThatExpireOnlyIfARetentionIsSet() {
        startPublisher("eda.destinations.steps.partitions=1").close();
        assertThat(setting("retention.ms")).isEqualTo("-1");

        startPublisher("eda.destinations.steps.retention=2h");

        soon().until(() -> setting("retention.ms"), "7200000"::equals);
    }

    @Test
    void commitsOnlyUpToTheLowestUnfinishedEvent() {
        CountDownLatch release = new CountDownLatch(1);
        App app = start(Steps.class, ONE_PARTITION);
        app.probe.does((step, context) -> {
            if (step.key().equals("slow")) {
                Threads.pass(release);
            }
        });
        app.publish("a", 1);
        app.publish("slow", 1);
        app.publish("a", 2, 3);
        soon().until(() -> app.probe.handled("a").size() == 3 && committed() == 1);

        await().during(Duration.ofMillis(600)).until(() -> committed() == 1);
        release.countDown();

        soon().until(() -> committed() == 4);
    }

    @Test
    void saysHowMuchAnOvertakenGroupMissedAndFailsHealth() {
        App before = start(Steps.class, ONE_PARTITION);
        before.awaitIdle();
        before.close();
        startPublisher().publish("a", 1, 2, 3, 4, 5);
        done(plain().admin
                .deleteRecords(Map.of(new TopicPartition(topic(), 0), RecordsToDelete.beforeOffset(3)))
                .all());

        App app = start(Steps.class);
        app.awaitIdle();

        assertThat(app.probe.handled("a")).containsExactly(4, 5);
        assertThat(app.health().getStatus()).isEqualTo(Status.DOWN);
        assertThat(app.health().getDetails().toString()).contains("missed 3 event(s) of " + topic());
    }

    @Test
    void parksWhatKafkaRefusesAndReplaysItOnceTheLimitIsRaised() {
        plain().create(topic(), Map.of("max.message.bytes", "50000"));
        App app = start(Steps.class, site.withDatabase());

        RefusalScenarios.holdsOnlyTheKeyOfARefusedEvent(
                app,
                () -> done(plain().admin
                        .incrementalAlterConfigs(Map.of(
                                resource(),
                                List.of(new AlterConfigOp(
                                        new ConfigEntry("max.message.bytes", "500000"), AlterConfigOp.OpType.SET))))
                        .all()),
                true);
    }

    @Test
    void failsNoOtherThreadsPublishWhenATopicRefusesABatch() {
        plain().create(site.namespace + ".small", Map.of("max.message.bytes", "50000"));
        App app = startPublisher(ONE_PARTITION);
        app.publish("a", 0);
        List<EventEnvelope> tooLarge = Stream.generate(() -> EventEnvelope.builder("small", "thing")
                        .payload(Map.of("text", "x".repeat(200_000)))
                        .build())
                .limit(2)
                .toList();

        CompletableFuture<Void> refusals = CompletableFuture.runAsync(() -> {
            for (int i = 0; i < 20; i++) {
                assertThatThrownBy(() -> app.events().publishAll(tooLarge)).hasMessageContaining("kafka refused");
            }
        });
        int sent = 1;
        while (!refusals.isDone()) {
            app.publish("a", sent++);
            app.events().publishAll(List.of(new Step("a", sent++), new Step("a", sent++)));
        }

        refusals.join();
        assertThat(plain().readForeign(topic())).hasSize(sent);
    }

    @Test
    void overridesUnsafeSettingsWithoutChangingTheApplicationsOwn() {
        App app = start(
                Steps.class,
                "spring.kafka.producer.acks=0",
                "spring.kafka.producer.retries=0",
                "spring.kafka.producer.transaction-id-prefix=tx-",
                "spring.kafka.consumer.group-id=theirs",
                "spring.kafka.consumer.enable-auto-commit=true",
                "spring.kafka.consumer.auto-offset-reset=latest",
                "spring.kafka.consumer.properties.group.protocol=consumer");

        app.publish("a", 1, 2);
        app.awaitIdle();

        assertThat(app.probe.handled("a")).containsExactly(1, 2);
        assertThat(app.bean(ProducerFactory.class).getConfigurationProperties().get("acks"))
                .isEqualTo("0");
    }

    @Test
    void givesAHandOverTheTimeOfTheLongestAttemptUnlessThereIsADatabase() {
        String spy = "spring.kafka.consumer.properties.interceptor.classes=" + PollIntervals.class.getName();
        start(Steps.class, spy, "eda.group=alone", "eda.listeners.steps.timeout=2h")
                .awaitIdle();
        start(Steps.class, spy, "eda.group=parking", "eda.listeners.steps.timeout=2h", site.withDatabase())
                .awaitIdle();

        assertThat(PollIntervals.byGroup)
                .containsEntry(site.namespace + ".alone", Duration.ofMinutes(121))
                .containsEntry(site.namespace + ".parking", Duration.ofMinutes(1));
    }

    /** Kafka shows a consumer's settings only to its plug-ins. */
    public static final class PollIntervals implements ConsumerInterceptor<byte[], byte[]> {

        static final Map<String, Duration> byGroup = new ConcurrentHashMap<>();

        @Override
        public void configure(Map<String, ?> settings) {
            byGroup.put(String.valueOf(settings.get("group.id")), Duration.ofMillis((Integer)
                    settings.get("max.poll.interval.ms")));
        }

        @Override
        public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
            return records;
        }

        @Override
        public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

        @Override
        public void close() {}
    }

    @Test
    void speaksCloudEventsWithTheOfficialSdkInBothModes() {
        App app = start(Everything.class, ONE_PARTITION, "eda.serialization-format=cloudevents");
        app.events().publish("steps", "step", new Step("a", 1), Map.of("tenant", "x", "Not An Attribute", "é\n"));
        for (String mode : List.of("BINARY", "STRUCTURED")) {
            CloudEventSerializer serializer = new CloudEventSerializer();
            serializer.configure(
                    Map.of(
                            CloudEventSerializer.ENCODING_CONFIG,
                            mode,
                            CloudEventSerializer.EVENT_FORMAT_CONFIG,
                            "application/cloudevents+json"),
                    false);
            try (KafkaProducer<String, CloudEvent> producer =
                    new KafkaProducer<>(plain().settings, new StringSerializer(), serializer)) {
                done(producer.send(new ProducerRecord<>(
                        topic(),
                        "a",
                        CloudEventBuilder.v1()
                                .withId(mode)
                                .withSource(URI.create("/crm"))
                                .withType("cloud")
                                .withSubject("s")
                                .withData("application/json", "{\"n\":2}".getBytes(UTF_8))
                                .build())));
            }
        }
        app.awaitIdle();

        assertThat(numbers(app.heard)).containsExactly(1, 2, 2);
        assertThat(app.heard).extracting(EventEnvelope::eventId).endsWith("/crm#BINARY", "/crm#STRUCTURED");
        assertThat(app.heard)
                .extracting(event -> event.headers().get("subject"))
                .containsExactly(null, "s", "s");
        assertThat(app.heard.element().headers()).containsEntry("Not An Attribute", "é\n");
        CloudEvent ours =
                plain().read(topic(), new CloudEventDeserializer()).get(0).value();
        assertThat(ours.getId()).isEqualTo(app.heard.element().eventId());
        assertThat(ours.getSource()).hasToString("/app");
        assertThat(ours.getExtension("partitionkey")).isEqualTo("a");
        assertThat(ours.getExtension("tenant")).isEqualTo("x");
        assertThat(ours.getData().toBytes()).asString(UTF_8).isEqualTo("{\"key\":\"a\",\"n\":1}");
    }

    @Test
    void givesAForeignRecordTheSameIdInEveryGroupAndCanStartAtTheEnd() {
        String address = site.namespace + "-orders";
        plain().createForeign(address);
        plain().writeForeign(address, new Plain("a", Map.of(), "{\"n\": 1}"));
        App all = start(Legacy.class, WireScenarios.legacy(address, "type=thing"));
        App late = site.start(
                server(),
                List.of(Legacy.class),
                Stream.concat(
                                Stream.of("eda.group=late"),
                                Stream.of(WireScenarios.legacy(address, "type=thing", "start=latest")))
                        .toArray(String[]::new));

        plain().writeForeign(address, new Plain("a", Map.of(), "{\"n\": 2}"));
        all.awaitIdle();
        late.awaitIdle();

        assertThat(numbers(all.heard)).containsExactly(1, 2);
        assertThat(late.heard).containsExactly(List.copyOf(all.heard).get(1));
    }

    @Test
    void keepsBinaryIdsApart() {
        String address = site.namespace + "-orders";
        plain().createForeign(address);
        for (long id = 126; id < 136; id++) {
            ProducerRecord<String, String> record = new ProducerRecord<>(address, "{}");
            record.headers().add("id", ByteBuffer.allocate(8).putLong(id).array());
            done(plain().producer.send(record));
        }

        App app = start(Legacy.class, WireScenarios.legacy(address, "type=thing", "id-header=id"));
        app.awaitIdle();

        assertThat(app.heard).extracting(EventEnvelope::eventId).hasSize(10).doesNotHaveDuplicates();
    }

    @Test
    void holdsOnlyItsKeyWhileADeadLetterCannotBeStored() {
        String deadLetters = site.namespace + "._dead.app";
        plain().create(deadLetters, Map.of("max.message.bytes", "200"));
        App app = start(Steps.class, ONE_PARTITION);
        app.probe.failsOn(step -> step.key().equals("bad"));

        app.publish("bad", 1);
        app.publish("a", 1, 2);
        soon().untilAsserted(
                        () -> assertThat(app.health().getDetails().toString()).contains("can't be stored"));
        done(plain().admin
                .incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, deadLetters),
                        List.of(new AlterConfigOp(
                                new ConfigEntry("max.message.bytes", "500000"), AlterConfigOp.OpType.SET))))
                .all());

        soon().until(() -> app.dead().size() == 1 && app.health().getStatus().equals(Status.UP));
        assertThat(app.probe.handled("a")).containsExactly(1, 2);
        assertThat(app.probe.attempts()).hasSize(3);
    }

    @Test
    void goesOnWhereItWasAfterKafkaHasForgottenItsOffsets() {
        String address = site.namespace + "-orders";
        String[] settings = WireScenarios.legacy(address, "type=thing", "start=latest");
        IntConsumer write = n -> plain().writeForeign(address, new Plain("a", Map.of(), "{\"n\": " + n + "}"));
        plain().createForeign(address);
        write.accept(1);
        App before = start(Legacy.class, settings);
        write.accept(2);
        soon().until(() -> numbers(before.heard), List.of(2)::equals);
        before.close();
        write.accept(3);
        done(plain().admin
                .deleteConsumerGroups(List.of(site.namespace + ".app"))
                .all());

        App after = start(Legacy.class, settings);
        after.awaitIdle();

        assertThat(numbers(after.heard)).containsExactly(3);
    }

    @Test
    void readsATopicThatWasCreatedAnewFromItsBeginning() {
        App before = start(Steps.class, ONE_PARTITION);
        before.publish("a", 1);
        before.awaitIdle();
        before.close();
        plain().deleteForeign(topic());
        startPublisher(ONE_PARTITION).publish("a", 2, 3);
        soon().until(() -> committed() == -1);

        App after = start(Steps.class);
        after.awaitIdle();

        assertThat(after.probe.handled("a")).containsExactly(2, 3);
    }

    @Test
    void stopsTheBrokersDefaultRetentionButNotOneThatWasChosen() {
        plain().create(topic(), Map.of());
        App app = startPublisher(ONE_PARTITION);
        soon().until(() -> setting("retention.ms"), "-1"::equals);

        plain().deleteForeign(topic());
        plain().create(topic(), Map.of());
        app.bean(EngineClock.class).advance(Duration.ofHours(2));
        soon().until(() -> setting("retention.ms"), "-1"::equals);
        app.close();

        plain().deleteForeign(topic());
        plain().create(topic(), Map.of("retention.ms", "60000"));
        startPublisher().publish("a", 1);
        assertThat(setting("retention.ms")).isEqualTo("60000");
    }

    @Test
    void refusesDestinationsThatDifferOnlyInADotAndAnUnderscore() {
        App app = startPublisher(ONE_PARTITION);
        plain().createForeign(site.namespace + ".a.b");

        assertThatThrownBy(() -> app.events().publish("a_b", "thing", Map.of())).hasStackTraceContaining("collides");
    }

    @Test
    void readsAStructuredCloudEventThatRepeatsItsAttributesInHeaders() {
        App app = start(Everything.class, ONE_PARTITION);
        Map<String, String> headers =
                Map.of("content-type", "Application/CloudEvents+json", "ce_specversion", "1.0", "ce_type", "cloud");

        plain().writeForeign(topic(), new Plain("a", headers, """
                {"specversion": "1.0", "id": "7", "source": "/crm", "type": "cloud", "data": {"n": 3}}"""));
        app.awaitIdle();

        assertThat(numbers(app.heard)).containsExactly(3);
    }

    @Test
    void takesNoCloudEventForAnotherAndReadsAnyDataVersion() {
        App app = start(Everything.class, ONE_PARTITION);
        String id = UUID.randomUUID().toString();

        for (String attributes : List.of(
                "'source': '/eda', 'id': 'ID', 'edaheaders': '{}', 'dataversion': 2",
                "'source': '/copier', 'id': 'ID', 'edaheaders': '{}'",
                "'source': '/crm', 'id': 'ID', 'dataversion': '1.0'",
                "'source': '/crm', 'id': ''",
                "'source': '/crm', 'id': ''")) {
            String body = "{'specversion': '1.0', 'type': 'cloud', " + attributes.replace("ID", id) + "}";
            plain().writeForeign(topic(), new Plain("a", Map.of(), body.replace('\'', '"')));
        }
        app.awaitIdle();

        assertThat(app.heard)
                .extracting(EventEnvelope::eventId)
                .doesNotHaveDuplicates()
                .startsWith(id, "/copier#" + id, "/crm#" + id);
        assertThat(app.heard).extracting(EventEnvelope::version).containsExactly(2, 1, 1, 1, 1);
        assertThat(List.copyOf(app.heard).get(2).headers()).containsEntry("dataversion", "1.0");
    }

    private String topic() {
        return site.namespace + ".steps";
    }

    private ConfigResource resource() {
        return new ConfigResource(ConfigResource.Type.TOPIC, topic());
    }

    private String setting(String name) {
        return done(plain().admin.describeConfigs(List.of(resource())).all())
                .get(resource())
                .get(name)
                .value();
    }

    private long committed() {
        OffsetAndMetadata offset = done(plain().admin
                        .listConsumerGroupOffsets(site.namespace + ".app")
                        .partitionsToOffsetAndMetadata())
                .get(new TopicPartition(topic(), 0));
        return offset == null ? -1 : offset.offset();
    }
}
