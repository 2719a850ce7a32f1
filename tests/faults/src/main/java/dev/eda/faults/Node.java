package dev.eda.faults;

import dev.eda.DeliveryContext;
import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventKey;
import dev.eda.EventScheduler;
import dev.eda.TenantContext;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** One instance of the application under test. Its arguments are Spring Boot's. */
@EnableAutoConfiguration
@Import({Writers.class, Node.Applier.class, Node.Watcher.class, Node.Ticker.class, NodeTenants.class})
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
    private static void write(
            JdbcTemplate jdbc, TenantContext tenants, String table, Changed event, DeliveryContext context, long seed)
            throws IOException {
        String token =
                Objects.equals(tenants.current(), NodeTenants.of(event.key())) ? event.token() : "in the wrong tenant";
        jdbc.update("insert into " + table + " (k, n, token) values (?, ?, ?)", event.key(), event.n(), token);
        if (new SplittableRandom(seed + Objects.hash(table, event.key(), event.n(), context.attempt())).nextInt(20)
                == 0) {
            throw new IOException("failed on purpose");
        }
    }

    /** Promised each event exactly once. */
    static class Applier {

        private final JdbcTemplate jdbc;
        private final TenantContext tenants;
        private final long seed;

        Applier(JdbcTemplate jdbc, TenantContext tenants, @Value("${faults.seed}") long seed) {
            this.jdbc = jdbc;
            this.tenants = tenants;
            this.seed = seed;
        }

        @Transactional
        @EdaListener(id = "apply")
        void apply(Changed event, DeliveryContext context) throws IOException {
            write(jdbc, tenants, Books.APPLIED, event, context, seed);
        }
    }

    /** Promised each event at least once, and in order the first time. */
    record Watcher(
            JdbcTemplate jdbc,
            TenantContext tenants,
            @Value("${faults.seed}") long seed) {

        @EdaListener(id = "see")
        void see(Changed event, DeliveryContext context) throws IOException {
            write(jdbc, tenants, Books.SEEN, event, context, seed);
        }
    }

    /** Promised each second of a cron timer exactly once, which every node declares. */
    static class Ticker implements ApplicationRunner {

        private final JdbcTemplate jdbc;
        private final EventScheduler scheduler;

        Ticker(JdbcTemplate jdbc, EventScheduler scheduler) {
            this.jdbc = jdbc;
            this.scheduler = scheduler;
        }

        @Override
        public void run(ApplicationArguments arguments) {
            scheduler.schedule(
                    "tick",
                    "* * * * * *",
                    ZoneOffset.UTC,
                    EventEnvelope.builder("changes", "tick").key("tick").build());
        }

        @Transactional
        @EdaListener(value = "tick", destinations = "changes", id = "tick")
        void tick(EventEnvelope event) {
            jdbc.update(
                    "insert into " + Books.TICKS + " values (?)",
                    event.timestamp().getEpochSecond());
        }
    }
}
