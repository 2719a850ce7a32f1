package dev.eda.samples.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.samples.formats.avro.Opened;
import dev.eda.transport.BodyFormat;
import dev.eda.transport.BodyFormat.Unavailable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.jks.JksSslStoreBundle;
import org.springframework.boot.ssl.jks.JksSslStoreDetails;

class RegistryTests {

    private static final String AVRO = "eda.destinations.doors.format=avro";

    private static byte[] opened(StandInRegistry registry) {
        return StandInRegistry.frame(
                registry.add("doors", "AVRO", Opened.getClassSchema().toString()), new byte[] {6});
    }

    private static void awaitRead(Edge edge, byte[] body) {
        await().ignoreException(Unavailable.class)
                .untilAsserted(
                        () -> assertThat(edge.read("doors", body).payload()).isEqualTo(Map.of("door", 3)));
    }

    @Test
    void onlyTheRegistrysOwnAnswerIsFinal() {
        try (StandInRegistry registry = new StandInRegistry();
                Edge edge = new Edge(
                        List.of(),
                        AVRO,
                        "eda.schema-registry.url=" + registry.url() + "/",
                        "eda.schema-registry.token=abc")) {
            registry.requiredAuthorization = "Bearer abc";
            byte[] body = opened(registry);
            for (int status : new int[] {404, 200, 503}) {
                registry.failWith = status;
                await().untilAsserted(() -> assertThatThrownBy(() -> edge.read("doors", body))
                        .isInstanceOf(Unavailable.class)
                        .hasMessageContaining("with " + status));
            }
            registry.failWith = 0;
            awaitRead(edge, body);

            registry.refusesNewSchemas = true;
            assertThatThrownBy(() -> edge.write("doors", new Opened(1)))
                    .isInstanceOf(EventSerializationException.class)
                    .hasMessageContaining("Incompatible");
            assertThatThrownBy(() -> edge.write("doors", Map.of("door", 1)))
                    .isInstanceOf(Unavailable.class)
                    .hasMessageContaining("doors-some.type");

            registry.failWith = 503;
            assertThat(edge.read("doors", body).payload())
                    .as("a schema that is known")
                    .isEqualTo(Map.of("door", 3));
        }
    }

    @Test
    void aSilentRegistryIsWaitedForOnceAndTheNextAddressIsTried() {
        try (StandInRegistry silent = new StandInRegistry();
                StandInRegistry second = new StandInRegistry();
                Edge edge = new Edge(
                        List.of(),
                        AVRO,
                        "eda.schema-registry.url=" + silent.url() + ", " + second.url(),
                        "eda.schema-registry.auto-register=false")) {
            silent.gate = new CompletableFuture<>();
            second.gate = new CompletableFuture<>();
            byte[] body = opened(second);
            assertThatThrownBy(() -> edge.read("doors", body)).isInstanceOf(Unavailable.class);
            assertTimeout(
                    Duration.ofMillis(900),
                    () -> assertThatThrownBy(() -> edge.read("doors", StandInRegistry.frame(2, body)))
                            .isInstanceOf(Unavailable.class));

            second.gate.complete(null);
            awaitRead(edge, body);

            await().untilAsserted(() -> assertThatThrownBy(() -> edge.write("doors", new Opened(1)))
                    .hasMessageContaining("auto-register is false"));
            assertThat(second.entries).hasSize(1);
        }
    }

    @Test
    void aWriterIsRefusedOnlyWhenItsOwnSchemaCannotBeHad() throws Exception {
        try (StandInRegistry registry = new StandInRegistry();
                Edge edge = new Edge(
                        List.of(),
                        AVRO,
                        "eda.destinations.doors.subject-strategy=topic",
                        "eda.schema-registry.url=" + registry.url())) {
            String schema = Opened.getClassSchema().toString();
            BodyFormat format = edge.format("doors");
            EventEnvelope event = edge.publish("doors", "opened", Map.of("door", 1));

            // Another subject is missing. A registry that is slow to say so may fail a round, so each has new subjects.
            await().untilAsserted(() -> {
                String topic = UUID.randomUUID().toString();
                registry.add(topic + "-value", "AVRO", schema);
                assertThatThrownBy(() -> format.write("no-" + topic, event)).hasMessageContaining("has no version");
                assertThatNoException().isThrownBy(() -> format.write(topic, event));
            });

            // Another thread is just asking for the same schema.
            byte[] expected = StandInRegistry.frame(registry.add("doors-value", "AVRO", schema), new byte[] {2});
            registry.gate = new CompletableFuture<>();
            List<FutureTask<BodyFormat.Encoded>> writes = Stream.generate(
                            () -> new FutureTask<>(() -> format.write("doors", event)))
                    .limit(2)
                    .toList();
            for (Runnable write : writes) {
                Thread thread = new Thread(write);
                thread.start();
                await().pollInterval(Duration.ofMillis(5)).until(() -> thread.getState() != Thread.State.RUNNABLE);
            }
            registry.gate.complete(null);
            for (FutureTask<BodyFormat.Encoded> write : writes) {
                assertThat(write.get().body()).isEqualTo(expected);
            }

            // The latest version is known, and asking for it again fails.
            registry.failWith = 503;
            EventEnvelope newer = edge.publish("doors", "opened", Map.of("door", 1, "floor", 2));
            await().untilAsserted(() ->
                    assertThatThrownBy(() -> format.write("doors", newer)).isInstanceOf(Unavailable.class));
            assertThat(format.write("doors", event).body()).isEqualTo(expected);
        }
    }

    @Test
    void itIsReachedOverTlsWithAPassword(@TempDir Path folder) throws Exception {
        Path store = folder.resolve("registry.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=registry",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-storepass",
                        "secret",
                        "-keystore",
                        store.toString())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
        assertThat(keytool.waitFor()).isZero();
        SslBundle identity = SslBundle.of(new JksSslStoreBundle(
                JksSslStoreDetails.forLocation(store.toString()).withPassword("secret"), null));
        try (StandInRegistry registry = new StandInRegistry(identity.createSslContext());
                Edge distrustful = new Edge(List.of(), AVRO, "eda.schema-registry.url=" + registry.url());
                Edge edge = new Edge(
                        List.of(),
                        AVRO,
                        "eda.schema-registry.url=" + registry.url(),
                        "eda.schema-registry.username=key",
                        "eda.schema-registry.password=pä:ss",
                        "eda.schema-registry.ssl-bundle=registry",
                        "spring.ssl.bundle.jks.registry.truststore.location=" + store,
                        "spring.ssl.bundle.jks.registry.truststore.password=secret")) {
            registry.requiredAuthorization = "Basic " + Base64.getEncoder().encodeToString("key:pä:ss".getBytes(UTF_8));
            byte[] body = opened(registry);

            awaitRead(edge, body);
            await().untilAsserted(() -> assertThatThrownBy(() -> distrustful.read("doors", body))
                    .isInstanceOf(Unavailable.class)
                    .hasMessageContaining("SSLHandshakeException"));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            eda.destinations.doors.framing=none | needs a schema registry
            eda.schema-registry.url=http://me:hunter2@127.0.0.1 | put any credentials into
            eda.destinations.doors.subject-strategy=name | topic, record, topic-record
            eda.destinations.doors.schema=classpath:missing.avsc | Name a generated class
            eda.destinations.other.format=thrift | Use raw, avro or protobuf
            """)
    void aMistakeStopsTheStart(String property, String message) {
        assertThatThrownBy(
                        () -> new Edge(List.of(), AVRO, "eda.schema-registry.url=http://127.0.0.1:1", property).close())
                .rootCause()
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }
}
