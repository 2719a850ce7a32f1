package dev.eda.build.stored;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.build.stored.Archive.Noted;
import dev.eda.cqrs.CommandGateway;
import dev.eda.engine.Engine;
import dev.eda.spi.Provider;
import dev.eda.state.Journal;
import dev.eda.state.StateView;
import dev.eda.test.TestBus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/**
 * Opens what each release has stored. The dumps in {@code src/test/resources/stored} never change; for a release with a new
 * format, add the one that this writes to {@code target}.
 */
class StoredDataTest {

    private static final EventEnvelope HANDLED = EventEnvelope.builder("notes", "noted")
            .eventId("handled")
            .payload(new Noted("a", "handled"))
            .build();
    private static final Instant DUE = Instant.parse("2200-01-01T00:00:00Z");

    private static JdbcTemplate jdbc(String url) {
        return new JdbcTemplate(new DriverManagerDataSource(url));
    }

    private static String newDatabase() {
        return "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=10000;USER=sa";
    }

    @ParameterizedTest
    @ValueSource(strings = "0.1.0")
    void opensWhatAReleaseStored(String release) {
        assertGoesOn("classpath:stored/" + release + ".sql");
    }

    @Test
    void opensWhatThisCodeStores() {
        String url = newDatabase();
        Archive.failing = true;
        try (ConfigurableApplicationContext app = Archive.start(url)) {
            EventPublisher events = app.getBean(EventPublisher.class);
            Stream.of(new Archive.Start("t"), new Archive.Raise("t"), new Archive.Raise("t"))
                    .forEach(app.getBean(CommandGateway.class)::send);
            events.publishAll(List.of(HANDLED, new Noted("b", "dead"), new Noted("b", "held")));
            events.publish(EventEnvelope.builder("notes", "noted")
                    .payload(new Noted("c", "delayed"))
                    .deliverAt(DUE)
                    .build());
            TestBus.of(app).settle();
            app.getBean(Journal.class).awaitCaughtUp(Duration.ofSeconds(30));
            app.getBean(StateView.class).awaitCaughtUp(Duration.ofSeconds(30));

            Engine engine = app.getBean(Engine.class);
            engine.stopConsuming();
            events.publish(new Noted("a", "in the log"));
            TestBus.of(app).settle();
            engine.providers().all().values().forEach(Provider::stop);
            events.publish(new Noted("a", "in the outbox"));
        }
        // It names this machine.
        jdbc(url).update("delete from eda_report");
        jdbc(url).execute("script nopasswords nosettings noversion to 'target/stored.sql'");

        assertGoesOn("target/stored.sql");
    }

    private static void assertGoesOn(String dump) {
        String url = newDatabase();
        jdbc(url).execute("runscript from '" + dump + "'");
        Archive.failing = false;
        try (ConfigurableApplicationContext app = Archive.start(url)) {
            TestBus bus = TestBus.of(app);
            app.getBean(EventPublisher.class).publish(HANDLED);
            bus.settle();
            assertThat(Archive.heard).containsExactly("in the log", "in the outbox");

            Archive.heard.clear();
            app.getBean(CommandGateway.class).send(new Archive.Raise("t"));
            app.getBean(StateView.class).awaitCaughtUp(Duration.ofSeconds(30));
            app.getBean(Journal.class).awaitCaughtUp(Duration.ofSeconds(30));
            bus.settle();
            assertThat(Archive.heard).containsExactlyInAnyOrder("saga 3", "projector 3", "view 3");
            assertThat(app.getBean(Journal.class).entriesOf("t")).hasSize(3);

            Archive.heard.clear();
            app.getBean(DeadLetters.class).replay(DeadLetterFilter.all());
            bus.advance(Duration.between(Instant.now(), DUE).plusDays(1));
            assertThat(Archive.heard).containsExactly("dead", "held", "delayed");
        }
    }
}
