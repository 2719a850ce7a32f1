package dev.eda.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.state.Catalog.Viewed;
import dev.eda.state.store.Indexer;
import dev.eda.state.store.MessageStores;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.transaction.support.TransactionTemplate;

/** The log loses its events after the first, and others get their positions before any reader looks. */
class FailoverTests {

    private static final String COLUMNS = "pos, namespace, part, destination, event_key, event_type, event_id, body";

    @RegisterExtension
    final Site site = new Site();

    private final AtomicLong folds = new AtomicLong();

    @ParameterizedTest
    @ValueSource(strings = {"h2", "postgresql", "mariadb"})
    void aRunningViewRebuilds(String kind) {
        List<Map<String, Object>> standby = logOf(kind, "kept", "new", "new", "newer");
        Site.App app = publish(startView(), "kept", "lost", "lost");
        assertThat(app.entities()).isEqualTo(Map.of("kept", 1L, "lost", 2L));

        failOver(app, standby);

        assertThat(app.entities()).isEqualTo(Map.of("kept", 1L, "new", 2L, "newer", 1L));
        Site.soon().until(() -> app.problems().isEmpty());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aViewIsNotCaughtUpWithALogThatIsNoLongerThanBefore(int newEvents) {
        List<Map<String, Object>> standby = logOf("h2", "kept", "new", "new").subList(0, newEvents);
        Site.App app = publish(startView(), "kept", "lost", "lost");
        app.entities();

        failOver(app, standby);

        assertThat(app.entities()).isEqualTo(Map.of("kept", 1L, "new", (long) newEvents));
    }

    @Test
    void aSnapshotThatHoldsLostEventsIsNotUsed(@TempDir Path folder) {
        List<Map<String, Object>> standby = logOf("h2", "kept", "new", "new", "newer");
        site.with("eda.state.snapshots.folder", folder.toString());
        Site.App before = publish(startView(), "kept", "lost", "lost");
        before.entities();
        before.close();

        failOver(site.publisher(), standby);

        for (long folded : List.of(4L, 0L)) {
            folds.set(0);
            Site.App after = startView();
            assertThat(after.entities()).isEqualTo(Map.of("kept", 1L, "new", 2L, "newer", 1L));
            assertThat(folds).hasValue(folded);
            after.close();
        }
    }

    @Test
    void aJournalThatHoldsNoLostEventReadsOn() {
        List<Map<String, Object>> standby = logOf("h2", "kept", "new", "new");
        Site.App app = publish(startJournal(journal -> journal), "kept");
        awaitRelayed(app.publish(new Catalog.Retired("another destination's")));
        app.bean(Journal.class).awaitCaughtUp(Site.SOON);

        failOver(app, standby);

        app.bean(Journal.class).awaitCaughtUp(Site.SOON);
        assertThat(app.bean(Journal.class).entriesOf("new")).hasSize(2);
    }

    @Test
    void aJournalThatHoldsLostEventsStops() {
        List<Map<String, Object>> standby = logOf("h2", "kept", "new", "new");
        Site.App app = startJournal(journal -> journal.store(MessageStores.indexing(Indexer.journalKey())));
        publish(app, "kept", "lost").bean(Journal.class).awaitCaughtUp(Site.SOON);

        failOver(app, standby);

        Site.soon().until(() -> app.problems().toString().contains("no longer has"));
    }

    private Site.App startView() {
        return site.withView(views -> Catalog.visits(views, folds).snapshotEvery(Duration.ofHours(1)));
    }

    private Site.App startJournal(UnaryOperator<Journals.Builder> more) {
        return site.start(context -> context.registerBean(
                Journal.class,
                () -> more.apply(
                                context.getBean(Journals.class).define("visits").from("visits"))
                        .build()));
    }

    /** The rows after the first. The site is then on another, empty database. */
    private List<Map<String, Object>> logOf(String kind, String... keys) {
        Site.App standby = publish(site.on(kind).publisher(), keys);
        List<Map<String, Object>> rows =
                standby.jdbc().queryForList("select " + COLUMNS + " from eda_log where pos > 1 order by pos");
        standby.close();
        site.on(kind);
        return rows;
    }

    private static Site.App publish(Site.App app, String... keys) {
        for (String key : keys) {
            awaitRelayed(app.publish(new Viewed(key)));
        }
        return app;
    }

    private static void awaitRelayed(Site.App app) {
        Site.soon()
                .until(() ->
                        app.jdbc().queryForList("select id from eda_outbox").isEmpty());
    }

    private static void failOver(Site.App app, List<Map<String, Object>> rows) {
        app.bean(TransactionTemplate.class).executeWithoutResult(failover -> {
            app.jdbc().update("delete from eda_log where pos > 1");
            rows.forEach(row -> app.jdbc()
                    .update(
                            "insert into eda_log (" + COLUMNS + ", arrived_at) values (?, ?, ?, ?, ?, ?, ?, ?, "
                                    + (System.currentTimeMillis() + 5000) + ")",
                            row.values().toArray()));
        });
    }
}
