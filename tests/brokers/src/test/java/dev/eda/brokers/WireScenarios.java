package dev.eda.brokers;

import static dev.eda.brokers.Site.numbers;
import static dev.eda.brokers.Site.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.EventEnvelope;
import dev.eda.MessageKey;
import dev.eda.brokers.PlainClient.Plain;
import dev.eda.brokers.Site.App;
import dev.eda.brokers.Site.Everything;
import dev.eda.brokers.Site.Legacy;
import dev.eda.brokers.Site.Steps;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The wire contract, in both directions, against the brokers' plain clients. */
interface WireScenarios extends BrokerScenarios {

    String ONE_PARTITION = "eda.destinations.steps.partitions=1";

    @Test
    default void writesEnvelopesAndTombstonesThatAPlainClientCanRead() {
        App app = startPublisher(ONE_PARTITION);
        Supplier<List<Plain>> read = plain().subscribe(site().namespace, "steps");

        app.events()
                .publish(EventEnvelope.builder("steps", "step")
                        .eventId("e1")
                        .key("é")
                        .header("tenant", "x")
                        .payload(Map.of("n", 1))
                        .build());
        app.events()
                .publish(EventEnvelope.builder("steps", EventEnvelope.TOMBSTONE)
                        .key("é")
                        .build());

        List<Plain> messages = soon().pollInSameThread().until(read::get, all -> all.size() == 2);
        assertThat(messages).extracting(Plain::key).containsOnly("é");
        assertThat(messages.get(0).headers()).containsEntry("eda-type", "step").containsEntry("eda-id", "e1");
        JsonNode body = JsonMapper.shared().readTree(messages.get(0).body());
        assertThat(Stream.of("/eventType", "/eventId", "/destination", "/key", "/headers/tenant", "/payload/n")
                        .map(path -> body.at(path).asString()))
                .containsExactly("step", "e1", "steps", "é", "x", "1");
        assertThat(messages.get(1).body()).isNull();
    }

    @Test
    default void readsEnvelopesCloudEventsAndTombstonesFromAPlainClient() {
        App app = start(Everything.class, ONE_PARTITION, "eda.serialization-format=CloudEvents");
        Consumer<String> write = body -> plain().write(site().namespace, "steps", new Plain("a", Map.of(), body));

        write.accept("""
                {"eventType": "least", "payload": {"n": 1}}""");
        write.accept("""
                {"event_type": "snake", "event_id": "e2", "timestamp": "2027-01-31 09:30:00+01:00", "payload": {"n": 2}}""");
        write.accept("""
                {"specversion": "1.0", "id": "7", "source": "/crm", "type": "cloud", "tenant": "x", "data": {"n": 3}}""");
        write.accept(null);
        app.publish("a", 5);
        app.awaitIdle();

        assertThat(app.heard)
                .extracting(EventEnvelope::eventType)
                .containsExactly("least", "snake", "cloud", EventEnvelope.TOMBSTONE, "step");
        assertThat(numbers(app.heard)).containsExactly(1, 2, 3, null, 5);
        assertThat(app.heard)
                .allMatch(event -> event.destination().equals("steps")
                        && MessageKey.of("a").equals(event.key()));
        assertThat(app.heard)
                .extracting(EventEnvelope::eventId)
                .doesNotHaveDuplicates()
                .contains("e2", "/crm#7");
        assertThat(List.copyOf(app.heard).get(2).headers()).containsEntry("tenant", "x");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    default void makesADeadLetterOfGarbageAndGoesOn(boolean database) {
        App app = start(Steps.class, ONE_PARTITION, database ? site().withDatabase() : ONE_PARTITION);

        plain().write(
                        site().namespace,
                        "steps",
                        new Plain("\0", Map.of("eda-type", "\0", "eda-id", "1"), "secret \0 <xml/>"));
        plain().write(site().namespace, "steps", new Plain(null, Map.of(), "secret \0 <xml/>"));
        app.publish("a", 1);

        soon().until(() -> app.probe.handled("a").size() == 1 && app.dead().size() == 2);
        assertThat(app.dead()).allSatisfy(entry -> {
            assertThat(entry.listenerId()).isEqualTo("eda.unreadable");
            assertThat(entry.stackTrace()).doesNotContain("secret");
            assertThat(Base64.getDecoder().decode(entry.envelope().payloadAs(DeadLetterEntry.UNREADABLE, String.class)))
                    .asString(UTF_8)
                    .isEqualTo("secret \0 <xml/>");
        });
        assertThat(app.bean(DeadLetters.class).discard(DeadLetterFilter.all())).isEqualTo(2);
        app.awaitIdle();
    }

    @Test
    default void readsAForeignAddressOfPlainJson() {
        String address = site().namespace + "-orders";
        plain().createForeign(address);
        plain().writeForeign(address, new Plain(null, Map.of("Kind", "by.header"), """
                {"n": 1, "order": {"id": 42, "customer": "c"}}"""));
        plain().writeForeign(address, new Plain(null, Map.of(), """
                {"n": 2, "what": "by.field", "order": {"customer": "c"}}"""));
        plain().writeForeign(address, new Plain(null, Map.of(), """
                {"n": 3, "order": {"customer": "c"}}"""));

        App app = start(
                Legacy.class,
                legacy(
                        address,
                        "type-header=kind",
                        "type-field=what",
                        "type=by.constant",
                        "id-field=order.id",
                        "key-field=order.customer"));
        app.awaitIdle();

        assertThat(app.heard)
                .extracting(EventEnvelope::eventType)
                .containsExactly("by.header", "by.field", "by.constant");
        assertThat(numbers(app.heard)).containsExactly(1, 2, 3);
        assertThat(app.heard)
                .extracting(EventEnvelope::eventId)
                .doesNotHaveDuplicates()
                .startsWith("42");
        assertThat(app.heard).extracting(EventEnvelope::key).containsOnly(MessageKey.of("c"));
    }

    @Test
    default void readsWhatConnectorsAndHeaderMappersWrite() throws IOException {
        String address = site().namespace + "-orders";
        plain().createForeign(address);
        plain().writeForeign(address, new Plain("\"o1\"", Map.of("kind", "\"PLACED\""), """
                {"schema": {"type": "string"}, "payload": "{\\"n\\": 1}"}"""));
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(compressed)) {
            gzip.write("{\"payload\": {\"n\": 2, \"order\": \"o1\"}}".getBytes(UTF_8));
        }
        plain().writeForeignGzip(address, compressed.toByteArray());

        App app = start(
                Legacy.class,
                legacy(address, "payload-field=payload", "type-header=kind", "type=other", "key-field=payload.order"));
        app.awaitIdle();

        assertThat(app.heard).extracting(EventEnvelope::eventType).containsExactly("PLACED", "other");
        assertThat(numbers(app.heard)).containsExactly(1, 2);
        assertThat(app.heard).extracting(EventEnvelope::key).containsOnly(MessageKey.of("o1"));
    }

    @Test
    default void readsBinaryCloudEventsOfEachBinding() {
        App app = start(Everything.class, ONE_PARTITION);
        List<String> prefixes = List.of("ce_", "Ce-", "cloudEvents_", "cloudEvents:");

        for (String prefix : prefixes) {
            Map<String, String> headers = new HashMap<>(Map.of("x-trace", "7"));
            Map.of(
                            "specversion",
                            "1.0",
                            "id",
                            prefix,
                            "source",
                            "/crm",
                            "type",
                            "cloud",
                            "time",
                            "2027-01-31T09:30:00Z")
                    .forEach((name, value) -> headers.put(prefix + name, value));
            plain().write(site().namespace, "steps", new Plain("a", headers, "[]"));
        }
        soon().until(() -> app.heard.size() + app.dead().size() == prefixes.size());

        assertThat(app.heard).hasSameSizeAs(prefixes).allSatisfy(event -> {
            assertThat(event.eventType()).isEqualTo("cloud");
            assertThat(event.timestamp()).isEqualTo("2027-01-31T09:30:00Z");
            assertThat(event.headers()).containsEntry("x-trace", "7");
            assertThat(event.payload()).isEqualTo(Map.of("data", List.of()));
        });
    }

    @Test
    default void writesPlainJsonToAForeignAddressAndDoesNotReadItBack() {
        String address = site().namespace + "-orders";
        plain().createForeign(address);
        App app = start(Everything.class, legacy(address, "type-header=kind", "id-field=meta.id"));

        app.events()
                .publish(EventEnvelope.builder("legacy", "order.placed")
                        .eventId("e1")
                        .key("a")
                        .header("tenant", "x")
                        .payload(Map.of("total", new BigDecimal("1.10")))
                        .build());
        app.awaitIdle();

        assertThat(plain().readForeign(address)).singleElement().satisfies(message -> {
            assertThat(message.key()).isEqualTo("a");
            assertThat(message.headers()).containsEntry("kind", "order.placed").containsEntry("tenant", "x");
            assertThat(message.body()).isEqualTo("{\"total\":1.10,\"meta\":{\"id\":\"e1\"}}");
        });
        assertThat(app.heard).isEmpty();
    }

    @Test
    default void carriesATraceToAndFromAPlainClient() {
        Map<String, String> trace =
                Map.of("traceparent", "00-" + "a".repeat(32) + "-" + "b".repeat(16) + "-01", "tracestate", "shop=1");
        App app = start(Everything.class, ONE_PARTITION);
        Supplier<List<Plain>> read = plain().subscribe(site().namespace, "steps");

        app.events().publish(GroupScenarios.thing("steps", 1).withHeaders(trace));
        plain().write(site().namespace, "steps", new Plain("a", trace, "{\"eventType\": \"thing\", \"payload\": {}}"));

        soon().until(() -> app.heard.size() == 2);
        assertThat(app.heard).allSatisfy(event -> assertThat(event.headers()).containsAllEntriesOf(trace));
        assertThat(soon().pollInSameThread()
                        .until(read::get, all -> all.size() == 2)
                        .get(0)
                        .headers())
                .containsAllEntriesOf(trace);
    }

    @Test
    default void neverCreatesAForeignAddress() {
        String address = site().namespace + "-missing";

        assertThatThrownBy(() -> start(Legacy.class, legacy(address, "type=thing")))
                .hasStackTraceContaining(address)
                .hasStackTraceContaining("never creates");

        assertThat(plain().foreignExists(address)).isFalse();
    }

    static String[] legacy(String address, String... settings) {
        return Stream.concat(Stream.of("address=" + address, "format=raw"), Stream.of(settings))
                .map(setting -> "eda.destinations.legacy." + setting)
                .toArray(String[]::new);
    }
}
