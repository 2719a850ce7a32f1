package dev.eda.cqrs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import dev.eda.EventPublisher;
import dev.eda.cqrs.accounts.Accounts;
import dev.eda.cqrs.accounts.Accounts.Add;
import dev.eda.cqrs.accounts.Accounts.Open;
import dev.eda.cqrs.accounts.Accounts.StartCart;
import dev.eda.cqrs.accounts.Accounts.Withdraw;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.util.ObjectUtils;

/** On PostgreSQL, a command's events are stored in the round trip that writes the outbox and commits. */
class CommandCommitTests {

    @RegisterExtension
    final Site site = new Site();

    private final Queue<String> published = new ConcurrentLinkedQueue<>();

    /** EDA can't know what this does in its commit, and so leaves the commit to it, as it does with JPA's manager. */
    @SuppressWarnings("serial")
    static class OtherManager extends JdbcTransactionManager {
        OtherManager(DataSource dataSource) {
            super(dataSource);
        }
    }

    private Site.App start(Object... parts) {
        Site.App app =
                site.on("postgresql").start("bank", ObjectUtils.addObjectToArray(parts, Accounts.class.getPackage()));
        app.bean(EventPublisher.class).subscribe("account.*", event -> published.add(event.eventId()));
        return app;
    }

    private void assertStoredAndPublished(Site.App app, int events) {
        app.bus().awaitIdle();
        assertThat(app.bean(EventStore.class)
                        .read("account/a", 0)
                        .map(stored -> stored.event().eventId()))
                .hasSize(events)
                .containsExactlyElementsOf(published);
    }

    /** Now and then a command also saves a snapshot, or has the pool check its connection. */
    private static int fewestRoundTrips(Site.App app, Object command) {
        return IntStream.range(0, 10)
                .map(n -> CountingSockets.roundTripsOf(() -> app.run(command)))
                .min()
                .orElseThrow();
    }

    @Test
    void aCommandOnACachedAggregateTakesTwoRoundTrips() {
        Site.App app = start(CountingSockets.PROPERTY);
        app.run(new Open("a", 100));
        app.run(new StartCart("c"));

        assertThat(fewestRoundTrips(app, new Withdraw("a", 1))).isEqualTo(2);
        assertThat(fewestRoundTrips(app, new Add("c", List.of("tea", "milk")))).isEqualTo(2);

        assertStoredAndPublished(app, 11);
        assertThat(app.version("cart/c")).isEqualTo(21);
    }

    @Test
    void eventsAreAlsoStoredUnderAManagerThatCommitsByItself() {
        Site.App app = start(OtherManager.class);

        app.run(new Open("a", 100));
        app.run(new Withdraw("a", 1));

        assertStoredAndPublished(app, 2);
    }

    @Test
    void aFailureOfEitherInsertLeavesNothingOfTheCommand() {
        Site.App app = start();
        app.run(new Open("a", 100));

        for (String table : List.of("eda_event", "eda_outbox")) {
            app.jdbc().execute("alter table " + table + " add constraint refuse check (false) not valid");
            assertThatException()
                    .isThrownBy(() -> app.run(new Withdraw("a", 100)))
                    .withStackTraceContaining("\"refuse\"");
            app.jdbc().execute("alter table " + table + " drop constraint refuse");
        }
        app.run(new Withdraw("a", 100));

        assertStoredAndPublished(app, 2);
    }

    @Test
    void aCommandWhoseIdWasFilledKeepsItsLockAndDrawsAnother() {
        Site.App app = start();
        app.run(new Open("a", 100));
        List<CompletableFuture<List<StoredEvent>>> commands = new ArrayList<>();

        // The first command waits for the filler's commit, and the second for the first's lock.
        app.inTransaction(transaction -> {
            app.jdbc()
                    .update(
                            "insert into eda_event (id, stream, version, destination, event_type, event_id, body) values (2, '', 2, '', '', '', '')");
            for (int amount : List.of(60, 70)) {
                commands.add(CompletableFuture.supplyAsync(
                        () -> app.run(new Withdraw("a", amount)), task -> new Thread(task).start()));
                Site.soon().until(() -> waitingForLocks(app) == commands.size());
            }
        });

        assertThat(commands.get(0).join()).extracting(StoredEvent::version).containsExactly(2L);
        assertThatException().isThrownBy(commands.get(1)::join).withMessageEndingWith("only 40");
        assertStoredAndPublished(app, 2);
    }

    /** Other tests' databases are on the same server. */
    private static int waitingForLocks(Site.App app) {
        app.jdbc().execute("select pg_stat_clear_snapshot()");
        return app.jdbc()
                .queryForObject(
                        "select count(*) from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'",
                        Integer.class);
    }
}
