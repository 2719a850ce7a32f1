package dev.eda.faults;

import dev.eda.DeliveryContext;
import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventKey;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** One instance of the application under test. Its arguments are Spring Boot's. */
@EnableAutoConfiguration
@Import({Writers.class, Node.Applier.class, Node.Watcher.class})
public class Node {

    static final String READY = "The node is ready";

    /**
     * The n-th committed change of a key.
     *
     * @param token tells it from one with the same number that was rolled back
     */
    @EdaEvent(type = "changed", destination = "changes")
    record Changed(@EventKey String key, int n, String token) {}

    public static void main(String[] args) {
        start(List.of(), args);
        LogFactory.getLog(Node.class).warn(READY);
    }

    static ConfigurableApplicationContext start(List<Class<?>> more, String... args) {
        return new SpringApplicationBuilder(Node.class)
                .sources(more.toArray(Class<?>[]::new))
                .bannerMode(Banner.Mode.OFF)
                .properties(
                        "spring.application.name=faults",
                        "spring.datasource.hikari.connection-timeout=2000",
                        "eda.provider=database",
                        "eda.retries=1000",
                        "eda.retry-delay=20ms",
                        "eda.backoff=fixed",
                        "logging.level.dev.eda.deliver=error")
                .run(args);
    }

    /** Writes, and then fails one attempt in twenty. Which ones depends only on the seed, the event and the attempt. */
    private static void write(JdbcTemplate jdbc, String table, Changed event, DeliveryContext context, long seed)
            throws IOException {
        jdbc.update("insert into " + table + " (k, n, token) values (?, ?, ?)", event.key(), event.n(), event.token());
        if (new SplittableRandom(seed + Objects.hash(table, event.key(), event.n(), context.attempt())).nextInt(20)
                == 0) {
            throw new IOException("failed on purpose");
        }
    }

    /** Promised each event exactly once. */
    static class Applier {

        private final JdbcTemplate jdbc;
        private final long seed;

        Applier(JdbcTemplate jdbc, @Value("${faults.seed}") long seed) {
            this.jdbc = jdbc;
            this.seed = seed;
        }

        @Transactional
        @EdaListener(id = "apply")
        void apply(Changed event, DeliveryContext context) throws IOException {
            write(jdbc, Books.APPLIED, event, context, seed);
        }
    }

    /** Promised each event at least once, and in order the first time. */
    record Watcher(
            JdbcTemplate jdbc, @Value("${faults.seed}") long seed) {

        @EdaListener(id = "see")
        void see(Changed event, DeliveryContext context) throws IOException {
            write(jdbc, Books.SEEN, event, context, seed);
        }
    }
}
