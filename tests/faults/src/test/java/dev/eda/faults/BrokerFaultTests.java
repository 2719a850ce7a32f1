package dev.eda.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.testbed.BrokerServer;
import dev.eda.testbed.DatabaseServer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One round by default. {@code -Plong-faults} runs many, and {@code -Dfaults.seed} changes the seed. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("faults")
class BrokerFaultTests {

    private static final long SEED = Long.getLong("faults.seed", 1);

    @ParameterizedTest
    @ValueSource(strings = {"kafka", "rabbitmq", "redis", "nats"})
    void breaksNoPromiseThroughKillsFreezesAndBrokerCrashes(String provider) {
        try (BrokerServer broker = BrokerServer.start(provider);
                Cluster cluster = new Cluster(
                        DatabaseServer.postgres().newDatabase(),
                        3,
                        SEED,
                        Stream.concat(
                                        Stream.of("eda.provider=" + provider, "logging.level.org.apache.kafka=warn"),
                                        broker.properties().entrySet().stream())
                                .map(setting -> "--" + setting)
                                .toList())) {
            cluster.suffer(
                    Integer.getInteger("faults.rounds", 1),
                    List.of(
                            cluster::killAndReplaceOne,
                            cluster::terminateAndReplaceOne,
                            cluster::freezeOne,
                            broker::restart));

            assertThat(cluster.settle()).as("with seed %d", SEED).isEqualTo(Books.Violations.NONE);
            assertThat(cluster.books().committed()).isGreaterThan(1_000);
        }
    }
}
