package dev.eda.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.testbed.BrokerServer;
import dev.eda.testbed.Certificate;
import dev.eda.testbed.DatabaseServer;
import dev.eda.testbed.KafkaServer;
import dev.eda.testbed.NatsServer;
import dev.eda.testbed.Ports;
import dev.eda.testbed.RabbitServer;
import dev.eda.testbed.RedisServer;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each provider with a password, over TLS whose certificate the client checks. Only {@code -Plong-faults} runs these. */
@Tag("long")
class TlsTests {

    @AutoClose
    private static Certificate certificate;

    @BeforeAll
    static void makeCertificate() throws Exception {
        certificate = new Certificate();
    }

    @Test
    void postgres() throws IOException {
        try (DatabaseServer server = DatabaseServer.privatePostgres()) {
            server.restartWith(certificate);
            assertDelivers(
                    server.newDatabase() + "&sslmode=verify-full&sslrootcert=" + certificate.file(), Stream.of());
        }
    }

    @Test
    void mariadb() throws IOException {
        try (DatabaseServer server = DatabaseServer.privateMariadb()) {
            server.restartWith(certificate);
            assertDelivers(
                    server.newDatabase() + "&sslMode=verify-full&serverSslCert=" + certificate.file(), Stream.of());
        }
    }

    @Test
    void kafka() {
        String login =
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"eda\" password=\"secret\"";
        assertDelivers(
                KafkaServer.startWith(List.of(
                        "listener.security.protocol.map=PLAINTEXT:SASL_SSL,CONTROLLER:PLAINTEXT",
                        "inter.broker.listener.name=PLAINTEXT",
                        "sasl.enabled.mechanisms=PLAIN",
                        "sasl.mechanism.inter.broker.protocol=PLAIN",
                        "listener.name.plaintext.plain.sasl.jaas.config=" + login + " user_eda=\"secret\";",
                        "ssl.keystore.type=PEM",
                        "ssl.keystore.location=" + certificate.withKey(),
                        "ssl.truststore.type=PEM",
                        "ssl.truststore.location=" + certificate.file())),
                "spring.kafka.security.protocol=SASL_SSL",
                "spring.kafka.ssl.bundle=test",
                "spring.kafka.properties.sasl.mechanism=PLAIN",
                "spring.kafka.properties.sasl.jaas.config=" + login + ";");
    }

    @Test
    void rabbit() {
        int port = Ports.free();
        assertDelivers(
                RabbitServer.start(List.of(
                        "listeners.ssl.default = " + BrokerServer.HOST + ":" + port,
                        "ssl_options.certfile = " + certificate.file(),
                        "ssl_options.keyfile = " + certificate.withKey(),
                        "ssl_options.verify = verify_none")),
                "spring.rabbitmq.port=" + port,
                "spring.rabbitmq.ssl.bundle=test");
    }

    @Test
    void redis() {
        int port = Ports.free();
        assertDelivers(
                RedisServer.start(List.of(
                        "tls-port " + port,
                        "tls-cert-file " + certificate.file(),
                        "tls-key-file " + certificate.withKey(),
                        "tls-auth-clients no")),
                "spring.data.redis.port=" + port,
                "spring.data.redis.ssl.bundle=test");
    }

    @Test
    void nats() {
        assertDelivers(
                NatsServer.start(List.of("tls { cert_file: \"" + certificate.file() + "\", key_file: \""
                        + certificate.withKey() + "\" }")),
                "eda.nats.ssl-bundle=test");
    }

    private static void assertDelivers(BrokerServer broker, String... more) {
        try (broker) {
            Map<String, String> settings = new HashMap<>(broker.properties());
            settings.put("eda.provider", broker.provider());
            settings.put("spring.ssl.bundle.pem.test.truststore.certificate", "file:" + certificate.file());
            Stream.of(more).map(setting -> setting.split("=", 2)).forEach(pair -> settings.put(pair[0], pair[1]));
            assertDelivers(DatabaseServer.postgres().newDatabase(), settings.entrySet().stream());
        }
    }

    private static void assertDelivers(String url, Stream<?> settings) {
        try (Cluster cluster =
                new Cluster(url, 1, 1, settings.map(setting -> "--" + setting).toList())) {
            assertThat(cluster.settle()).isEqualTo(Books.Violations.NONE);
            assertThat(cluster.books().applied()).isGreaterThan(200);
        }
    }
}
