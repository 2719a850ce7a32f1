package dev.eda.brokers;

import static dev.eda.brokers.Site.numbers;
import static dev.eda.brokers.Site.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.eda.EventEnvelope;
import dev.eda.MessageKey;
import dev.eda.brokers.Site.App;
import dev.eda.brokers.Site.Everything;
import dev.eda.brokers.Site.Legacy;
import dev.eda.brokers.Site.Steps;
import dev.eda.testbed.BrokerServer;
import dev.eda.testbed.NatsServer;
import io.nats.client.PurgeOptions;
import io.nats.client.api.DiscardPolicy;
import io.nats.client.api.RetentionPolicy;
import io.nats.client.api.StreamConfiguration;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.health.contributor.Status;

class NatsTests extends BrokerTests {

    private PlainNats plain;

    NatsTests() {
        super("nats");
    }

    @Override
    public PlainNats plain() {
        plain = plain != null ? plain : site.keep(new PlainNats((NatsServer) server()));
        return plain;
    }

    private String stream() {
        return site.namespace + "~steps~0";
    }

    private StreamConfiguration settings() throws Exception {
        return plain().streams.getStreamInfo(stream()).getConfiguration();
    }

    @Test
    void keepsEventsUntilARetentionIsSetAndRefusesRatherThanDrops() throws Exception {
        startPublisher(ONE_PARTITION);
        assertThat(settings().getMaxAge()).isZero();
        assertThat(settings().getDiscardPolicy()).isEqualTo(DiscardPolicy.New);

        startPublisher("eda.destinations.steps.retention=1m");
        assertThat(settings().getMaxAge()).isEqualTo(Duration.ofMinutes(1));
    }

    @Test
    void namesTheSyncSettingUntilItIsToldOfIt() {
        assertThat(startPublisher().health().getDetails().toString()).contains("sync_interval: always");
        assertThat(startPublisher("eda.nats.sync-always=true")
                        .health()
                        .getDetails()
                        .toString())
                .doesNotContain("sync_interval");
    }

    @Test
    void countsTheEventsThatWereDeletedUnread() throws Exception {
        start(Steps.class, ONE_PARTITION).close();
        startPublisher().publish("a", 1, 2, 3);
        plain().streams.purgeStream(stream(), PurgeOptions.builder().keep(1).build());

        App app = start(Steps.class);

        soon().until(() -> app.probe.handled("a"), List.of(3)::equals);
        assertThat(app.health().getStatus()).isEqualTo(Status.DOWN);
        assertThat(app.health().getDetails().toString()).contains("missed 2 event(s) of " + site.namespace + ".steps");
    }

    @Test
    void readsAStreamThatWasCreatedAgainFromItsStart() throws Exception {
        App app = start(Steps.class, ONE_PARTITION);
        app.publish("a", 1, 2);
        app.awaitIdle();

        plain().streams.deleteStream(stream());
        startPublisher(ONE_PARTITION).publish("a", 3, 4, 5);

        soon().until(() -> app.probe.handled("a"), List.of(1, 2, 3, 4, 5)::equals);
    }

    /** Each new stream has more messages than the group had read of the last, so the sequences don't give it away. */
    @Test
    void readsAForeignStreamWholeThatIsMadeAnewWhileTheGroupRunsOrIsDown() throws Exception {
        String address = site.namespace + "-orders";
        String[] settings = WireScenarios.legacy(address, "type=thing");
        plain().createForeign(address);
        write(address, 1, 2);
        App first = start(Legacy.class, settings);
        first.awaitIdle();

        makeAnew(address, 3, 4, 5);
        soon().untilAsserted(() -> assertThat(numbers(first.heard)).containsExactly(1, 2, 3, 4, 5));
        first.close();
        makeAnew(address, 6, 7, 8, 9);
        App second = start(Legacy.class, settings);

        soon().untilAsserted(() -> assertThat(numbers(second.heard)).containsExactly(6, 7, 8, 9));
    }

    private void makeAnew(String address, int... numbers) {
        plain().deleteForeign(address);
        plain().createForeign(address);
        write(address, numbers);
    }

    private void write(String address, int... numbers) {
        for (int n : numbers) {
            plain().writeForeign(address, new PlainClient.Plain("a", Map.of(), "{\"n\": " + n + "}"));
        }
    }

    @Test
    void holdsOnlyTheKeyOfARefusedEvent() throws Exception {
        App app = start(Steps.class, site.withDatabase(), ONE_PARTITION);
        StreamConfiguration unlimited = settings();
        plain().streams
                .updateStream(StreamConfiguration.builder(unlimited)
                        .maximumMessageSize(50_000)
                        .build());

        RefusalScenarios.holdsOnlyTheKeyOfARefusedEvent(
                app, () -> assertDoesNotThrow(() -> plain().streams.updateStream(unlimited)), true);
    }

    @Test
    void carriesAnyKeyAndHeaderUnchangedAndObeysNone() {
        String address = site.namespace + "-orders";
        plain().createForeign(address);
        App app = start(Legacy.class, WireScenarios.legacy(address, "type=thing"));
        List<String> pieces = List.of(" ", "é", "😀", ":", "=?UTF-8?B?YQ==?=", "%41", "a", "~");
        Random random = new Random(7);
        Supplier<String> text =
                () -> random.ints(3, 0, pieces.size()).mapToObj(pieces::get).collect(Collectors.joining()) + "x";
        List<EventEnvelope> events = IntStream.range(0, 100)
                .mapToObj(n -> EventEnvelope.builder("legacy", "thing")
                        .key(text.get())
                        .header("h" + text.get(), text.get() + "\r\n")
                        .header("Nats-Msg-Id", "same")
                        .payload(Map.of("n", n))
                        .build())
                .toList();

        app.events().publishAll(events);
        app.awaitIdle();

        assertThat(app.heard).hasSameSizeAs(events).allSatisfy(heard -> {
            EventEnvelope sent = events.get((Integer) heard.payload().get("n"));
            assertThat(heard.key()).isEqualTo(sent.key());
            assertThat(heard.headers()).containsAllEntriesOf(sent.headers());
        });
    }

    @Test
    void carriesATenantsKey() {
        App app = start(Everything.class, ONE_PARTITION);

        app.events()
                .publish(GroupScenarios.thing("steps", 1).toBuilder()
                        .tenant("acme")
                        .build());
        app.awaitIdle();

        assertThat(plain().readForeign(stream()))
                .extracting(PlainClient.Plain::key)
                .containsExactly("a\u001Eacme");
        assertThat(app.heard).extracting(EventEnvelope::tenant).containsExactly("acme");
    }

    @Test
    void readsHeadersInUtf8() throws Exception {
        App app = hearWithHeaders(List.of("NATS/1.0\r\neda-key: é\r\nStraße: süß\r\n\r\n"));

        assertThat(app.heard.element().key()).isEqualTo(MessageKey.of("é"));
        assertThat(app.heard.element().headers()).containsEntry("Straße", "süß");
    }

    @Test
    void readsOnPastHeadersThatOnlyTheServerAccepts() throws Exception {
        App app = hearWithHeaders(List.of(
                "NATS/1.0\r\nOrder Id: 7\r\n\r\n",
                "NATS/1.0\r\nno colon\r\n\r\n",
                "NATS/1.0\r\nsüß\r\n\r\n",
                "NATS/1.0\r\nempty:\r\n\r\n",
                "NATS/1.0\r\nlines: a\nb\r\n\r\n",
                "NATS/1.0 503\r\n\r\n",
                "NATS/1.0\r\n\r\n"));

        assertThat(app.heard).anySatisfy(event -> assertThat(event.headers()).containsEntry("Order Id", "7"));
    }

    /** Clients in other languages write headers that jnats can't, so this one speaks the protocol itself. */
    private App hearWithHeaders(List<String> blocks) throws Exception {
        String address = site.namespace + "-orders";
        plain().createForeign(address);
        App app = start(Legacy.class, WireScenarios.legacy(address, "type=thing"));
        StringBuilder frames = new StringBuilder("CONNECT {\"headers\":true,\"user\":\"eda\",\"pass\":\""
                + ((NatsServer) server()).password() + "\"}\r\n");
        for (int n = 0; n < blocks.size(); n++) {
            int size = blocks.get(n).getBytes(UTF_8).length;
            frames.append("HPUB %s %d %d\r\n%s{\"n\":%d}\r\n".formatted(address, size, size + 7, blocks.get(n), n));
        }

        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server().port())) {
            socket.getOutputStream().write(frames.toString().getBytes(UTF_8));
            soon().until(() -> app.heard.size() >= blocks.size());
        }

        app.awaitIdle();
        assertThat(numbers(app.heard))
                .containsExactlyInAnyOrder(
                        IntStream.range(0, blocks.size()).boxed().toArray());
        return app;
    }

    @Test
    void readsOnlyItsSubjectsOfAForeignStream() throws Exception {
        String prefix = site.namespace + "-crm.";
        plain().streams
                .addStream(StreamConfiguration.builder()
                        .name(site.namespace)
                        .subjects(prefix + ">")
                        .build());
        List<String> subjects = List.of("orders.new", "other", "orders.paid", "other");
        subjects.forEach(subject -> plain().writeForeign(
                        prefix + subject, new PlainClient.Plain("a", Map.of(), "{\"n\": \"" + subject + "\"}")));

        App app = start(Legacy.class, WireScenarios.legacy(prefix + "orders.*", "type=thing"));
        app.awaitIdle();

        assertThat(numbers(app.heard)).containsExactly("orders.new", "orders.paid");
        assertThat(app.health().getStatus()).isEqualTo(Status.UP);
    }

    @Test
    void refusesASubjectThatLiesInSeveralStreams() throws Exception {
        String prefix = site.namespace + "-crm.";
        for (String region : List.of("north", "south")) {
            plain().streams
                    .addStream(StreamConfiguration.builder()
                            .name(site.namespace + region)
                            .subjects(prefix + region)
                            .build());
        }

        assertThatThrownBy(() -> start(Legacy.class, WireScenarios.legacy(prefix + "*", "type=thing")))
                .hasStackTraceContaining("lies in 2 streams");
    }

    @Test
    void refusesAStreamThatKeepsMessagesOnlyForConsumers() throws Exception {
        plain().streams
                .addStream(StreamConfiguration.builder()
                        .name(site.namespace)
                        .subjects(site.namespace)
                        .retentionPolicy(RetentionPolicy.Interest)
                        .build());

        assertThatThrownBy(() -> start(Legacy.class, WireScenarios.legacy(site.namespace, "type=thing")))
                .hasStackTraceContaining("retention policy 'limits'");
    }

    @Test
    void storesTheDeadLetterOfTheLargestEventOnAServerAtItsDefaults() {
        App app = site.start(site.keep(NatsServer.start(List.of())), List.of(Steps.class), ONE_PARTITION);
        app.probe.does((step, context) -> {
            throw new IllegalStateException("語".repeat(50_000), new IllegalStateException("語".repeat(50_000)));
        });

        app.events().publish("steps", "step", Map.of("key", "a", "n", 1, "text", "x".repeat(982_000)));

        soon().until(() -> app.dead().size() == 1);
    }

    @Test
    void namesAWrongPasswordWithoutShowingIt() {
        App app = startPublisher(
                "eda.nats.username=", "eda.nats.url=nats://eda:guessed@" + BrokerServer.HOST + ":" + server().port());

        soon().untilAsserted(() -> assertThat(app.health().getDetails().toString())
                .containsIgnoringCase("Authorization Violation")
                .doesNotContain("guessed"));
    }
}
