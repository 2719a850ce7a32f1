package dev.eda.brokers;

import static dev.eda.brokers.Site.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EventEnvelope;
import dev.eda.brokers.Site.App;
import dev.eda.brokers.Site.Steps;
import dev.eda.testbed.KafkaServer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.AlterConfigPolicy;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A Kafka with the limits that managed services document. A topic's namespace says which service's policy applies. */
class ManagedKafkaTests {

    public static class Policy implements CreateTopicPolicy, AlterConfigPolicy {

        private static final Set<String> SETTABLE_ON_MSK_SERVERLESS =
                Set.of("cleanup.policy", "compression.type", "max.message.bytes", "retention.bytes", "retention.ms");

        @Override
        public void validate(CreateTopicPolicy.RequestMetadata request) {
            validate(request.topic(), request.configs());
        }

        @Override
        public void validate(AlterConfigPolicy.RequestMetadata request) {
            validate(request.resource().name(), request.configs());
        }

        private static void validate(String topic, Map<String, String> settings) {
            if (topic.startsWith("msk") && !SETTABLE_ON_MSK_SERVERLESS.containsAll(settings.keySet())) {
                throw new PolicyViolationException("Some settings aren't configurable");
            }
            if (topic.startsWith("confluent")
                    && Long.parseLong(settings.getOrDefault("delete.retention.ms", "0")) > 60_566_400_000L) {
                throw new PolicyViolationException("delete.retention.ms is too long");
            }
        }

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }

    @AutoClose
    private static KafkaServer server;

    @RegisterExtension
    final Site site = new Site();

    @BeforeAll
    static void startServer() {
        server = KafkaServer.startWith(List.of(
                "create.topic.policy.class.name=" + Policy.class.getName(),
                "alter.config.policy.class.name=" + Policy.class.getName(),
                "socket.request.max.bytes=1046528"));
    }

    @Test
    void createsTopicsWithOnlyWhatMskServerlessAllows() {
        App app = site.start(server, List.of(Steps.class), "eda.namespace=msk");
        app.probe.failsOn(step -> step.n() == 2);

        app.publish("a", 1, 2);

        soon().until(() -> app.dead().size() == 1);
        assertThat(app.probe.handled("a")).containsExactly(1);
    }

    @Test
    void refusesACompactionThatWouldLoseUnreadEvents() {
        assertThatThrownBy(() ->
                        site.start(server, List.of(), "eda.namespace=msk", "eda.destinations.prices.retention=compact"))
                .hasStackTraceContaining("aren't configurable")
                .hasStackTraceContaining("eda.destinations.prices.retention=forever");
    }

    @Test
    void compactsNewAndExistingTopicsWithinConfluentsLimit() {
        site.start(server, List.of(), "eda.namespace=confluent", "eda.destinations.steps.partitions=1");
        App app = site.start(
                server,
                List.of(Steps.class),
                "eda.namespace=confluent",
                "eda.destinations.steps.retention=compact",
                "eda.destinations.prices.retention=compact");

        app.publish("a", 1);

        soon().until(() -> app.probe.handled("a"), List.of(1)::equals);
    }

    @Test
    void keepsRequestsWithinTheLimitThatEventHubsAsksFor() {
        App app = site.start(server, List.of(Steps.class), "spring.kafka.producer.properties.max.request.size=1000000");

        app.events()
                .publishAll(IntStream.range(0, 64)
                        .mapToObj(n -> EventEnvelope.builder("steps", "step")
                                .key("k" + n)
                                .payload(Map.of("key", "k" + n, "n", n, "text", "x".repeat(300_000)))
                                .build())
                        .toList());

        soon().until(() -> app.probe.handled().size() == 64);
    }
}
