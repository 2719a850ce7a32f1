package dev.eda.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.EventPublisher;
import dev.eda.faults.TroubledNode.Job;
import dev.eda.testbed.ChildJvm;
import dev.eda.testbed.DatabaseServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** One bad instance or event among good ones, with real processes. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("faults")
class TroubleTests {

    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final List<ChildJvm> nodes = new ArrayList<>();
    private String url;
    private JdbcTemplate jdbc;

    /** This JVM only publishes. */
    private ConfigurableApplicationContext publisher;

    @AfterEach
    void stop() {
        nodes.forEach(ChildJvm::close);
        if (publisher != null) {
            publisher.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"PostgreSQL", "MariaDB"})
    void endsAFrozenInstancesTransactionsAndNotThoseOfOneThatIsOnlySlow(String product) {
        prepare(product.equals("MariaDB") ? DatabaseServer.mariadb() : DatabaseServer.postgres());

        ChildJvm frozen = launch("--role=hang");
        frozen.awaitOutput(Node.READY);
        publish("a", "hang");
        publish("b", "hang");
        frozen.awaitOutput("Hanging on a");
        frozen.awaitOutput("Hanging on b");
        launch().awaitOutput(Node.READY);
        await().during(Duration.ofSeconds(13)).atMost(PATIENCE).until(() -> count("done") == 0);

        frozen.freeze();
        IntStream.range(0, 20).forEach(n -> publish("other" + n, ""));

        await().pollInterval(Duration.ofMillis(250))
                .atMost(Duration.ofSeconds(25))
                .until(() -> count("done") == 22);
        frozen.thaw();
        assertThat(jdbc.queryForList("select k from done", String.class)).doesNotHaveDuplicates();
        assertThat(count("eda_parked where attempts > 0")).isZero();
    }

    @Test
    void anEventThatEndsTheJvmBecomesTheOnlyDeadLetter() {
        prepare(DatabaseServer.postgres());
        IntStream.range(0, 21).forEach(n -> publish("k" + n, n == 10 ? "exit" : "dawdle"));

        for (int crashes = 0; ; crashes++) {
            ChildJvm node = launch();
            await().pollInterval(Duration.ofMillis(250))
                    .atMost(PATIENCE)
                    .until(() ->
                            !node.isAlive() || (count("done") == 20 && count("eda_parked where state = 'DEAD'") > 0));
            if (node.isAlive()) {
                break;
            }
            assertThat(node.awaitExit()).as(node.output()).isEqualTo(3);
            assertThat(crashes).isLessThan(5);
        }

        assertThat(jdbc.queryForList("select event_key from eda_parked where state = 'DEAD'", String.class))
                .containsExactly("k10");
    }

    @Test
    void aBacklogOfLargeEventsPassesThroughASmallHeap() {
        prepare(DatabaseServer.postgres());
        String ballast = "x".repeat(5_000_000);
        IntStream.range(0, 40)
                .forEach(
                        n -> publisher.getBean(EventPublisher.class).publish(new Job("k" + n % 10, "dawdle", ballast)));

        ChildJvm node = launch();

        await().pollInterval(Duration.ofMillis(250))
                .atMost(PATIENCE)
                .until(() -> !node.isAlive() || count("done where size = 5000000") == 40);
        assertThat(node.output()).doesNotContain("OutOfMemoryError");
        assertThat(count("done")).isEqualTo(40);
    }

    private void prepare(DatabaseServer server) {
        url = server.newDatabase();
        jdbc = new JdbcTemplate(new DriverManagerDataSource(url));
        jdbc.execute("create table done (k varchar(20), size integer)");
        publisher = TroubledNode.start(
                "--spring.datasource.url=" + url,
                "--spring.datasource.hikari.minimum-idle=1",
                "--eda.consumers.enabled=false");
    }

    private ChildJvm launch(String... more) {
        ChildJvm node = ChildJvm.start(
                TroubledNode.class,
                ChildJvm.quickStart("-Xmx128m", "-XX:+ExitOnOutOfMemoryError"),
                Stream.concat(Stream.of("--spring.datasource.url=" + url), Stream.of(more))
                        .toArray(String[]::new));
        nodes.add(node);
        return node;
    }

    private void publish(String key, String order) {
        publisher.getBean(EventPublisher.class).publish(new Job(key, order, ""));
    }

    private int count(String from) {
        return jdbc.queryForObject("select count(*) from " + from, Integer.class);
    }
}
