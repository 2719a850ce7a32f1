package dev.eda.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.testbed.BrokerServer;
import dev.eda.testbed.DatabaseServer;
import dev.eda.testbed.KafkaServer;
import dev.eda.testbed.NatsServer;
import dev.eda.testbed.RabbitServer;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Clusters that lose a node under load. Only {@code -Plong-faults} runs these. */
@Tag("long")
class FailoverTests {

    private static final long SEED = Long.getLong("faults.seed", 1);

    /** Each of three nodes leads some of a topic's eight partitions. */
    @Test
    void kafkaLosesALeader() {
        List<KafkaServer> nodes = KafkaServer.startCluster();
        assertSurvives(nodes, "spring.kafka.bootstrap-servers", "", () -> nodes.subList(0, 1));
    }

    @Test
    void rabbitLosesTheNodeWithTheMostLocks() {
        RabbitServer first = RabbitServer.start();
        List<RabbitServer> nodes = List.of(first.addNode(), first.addNode(), first);
        assertSurvives(nodes, "spring.rabbitmq.addresses", "", () -> {
            List<String> locks = first.control("list_queues", "name", "pid")
                    .lines()
                    .filter(queue -> queue.contains("._owner."))
                    .toList();
            assertThat(locks).isNotEmpty();
            return List.of(Collections.max(
                    nodes,
                    Comparator.comparing(node -> locks.stream()
                            .filter(lock -> lock.contains(node.port() + "@"))
                            .count())));
        });
    }

    @Test
    void natsLosesEachNodeInTurn() {
        List<NatsServer> nodes = NatsServer.startCluster();
        assertSurvives(nodes, "eda.nats.url", "nats://", () -> nodes);
    }

    /** All keys have to go on while a victim is down. */
    private static void assertSurvives(
            List<? extends BrokerServer> nodes,
            String addresses,
            String scheme,
            Supplier<List<? extends BrokerServer>> victims) {
        Map<String, String> settings = new HashMap<>(nodes.get(0).properties());
        settings.put("eda.provider", nodes.get(0).provider());
        settings.put("logging.level.org.apache.kafka", "warn");
        settings.put(
                addresses,
                nodes.stream()
                        .map(node -> scheme + BrokerServer.HOST + ":" + node.port())
                        .collect(Collectors.joining(",")));
        try (Cluster cluster = new Cluster(
                DatabaseServer.postgres().newDatabase(),
                2,
                SEED,
                settings.entrySet().stream().map(setting -> "--" + setting).toList())) {
            BrokerServer down = null;
            for (BrokerServer victim : victims.get()) {
                if (down != null) {
                    down.restart();
                    cluster.awaitEveryKey();
                }
                victim.kill();
                down = victim;
                cluster.awaitEveryKey();
            }

            assertThat(cluster.settle()).as("with seed %d", SEED).isEqualTo(Books.Violations.NONE);
        } finally {
            nodes.forEach(BrokerServer::close);
        }
    }

    @Test
    void aPostgresStandbyIsPromoted() {
        try (DatabaseServer primary = DatabaseServer.privatePostgres();
                DatabaseServer standby = primary.startStandby();
                Cluster cluster = new Cluster(
                        primary.newDatabase().replace(primary.address(), primary.address() + "," + standby.address())
                                + "&targetServerType=primary",
                        2,
                        SEED,
                        List.of())) {
            primary.kill();
            standby.promote();
            cluster.awaitEveryKey();

            assertThat(cluster.settle()).as("with seed %d", SEED).isEqualTo(Books.Violations.NONE);
        }
    }

    /** A node that joins later has no replica of the streams in which EDA lists destinations. */
    @Test
    void rabbitGainsANode() {
        try (RabbitServer first = RabbitServer.start()) {
            assertDeliversThrough(first);
            try (RabbitServer added = first.addNode()) {
                assertDeliversThrough(added);
            }
        }
    }

    private static void assertDeliversThrough(RabbitServer node) {
        List<String> arguments = Stream.concat(
                        Stream.of("eda.provider=rabbitmq"), node.properties().entrySet().stream())
                .map(setting -> "--" + setting)
                .toList();
        try (Cluster cluster = new Cluster(DatabaseServer.postgres().newDatabase(), 1, SEED, arguments)) {
            assertThat(cluster.settle()).isEqualTo(Books.Violations.NONE);
        }
    }
}
