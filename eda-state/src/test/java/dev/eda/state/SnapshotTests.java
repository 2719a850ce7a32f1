package dev.eda.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import dev.eda.EdaOperations;
import dev.eda.EventEnvelope;
import dev.eda.Job;
import dev.eda.engine.Engine;
import dev.eda.testbed.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;

class SnapshotTests {

    @RegisterExtension
    final Site site = new Site();

    private final AtomicLong folds = new AtomicLong();

    private Site.App start(int version) {
        folds.set(0);
        return site.withView(
                views -> Catalog.visits(views, folds).version(version).snapshotEvery(Duration.ofHours(1)));
    }

    private static long total(Site.App app) {
        return app.<Long>entities().values().stream().mapToLong(Long::longValue).sum();
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2", "postgresql", "mariadb"})
    void aRestartReadsOnAndANewVersionOrDamageRebuilds(String kind) {
        site.on(kind);
        Site.App first = start(1).publish(Catalog.views(500, 7).toArray());
        assertThat(total(first)).isEqualTo(500);
        first.close();
        Site.App publisher = site.publisher().publish(Catalog.views(20, 7).toArray());

        assertRestart(1, 20);
        assertRestart(2, 520);
        assertRestart(2, 0);

        publisher.jdbc().update("update eda_snapshot set content = ? where part = 0", (Object)
                new byte[] {31, -117, 8});
        assertRestart(2, 520);
        assertThat(publisher
                        .jdbc()
                        .queryForList("select name from eda_snapshot where part = 0 order by name", String.class))
                .hasSize(2)
                .first()
                .asString()
                .endsWith(".damaged");
    }

    private void assertRestart(int version, long folded) {
        Site.App app = start(version);
        assertThat(total(app)).isEqualTo(520);
        assertThat(folds).hasValue(folded);
        app.close();
    }

    @Test
    void noDamageToAFileGivesAWrongCount(@TempDir Path folder) throws IOException {
        site.on("h2").with("eda.state.snapshots.folder", folder.toString());
        site.publisher().publish(Catalog.views(520, 50).toArray()).close();
        assertRestart(1, 520);
        Random random = new Random(1);
        for (int round = 0; round < 6; round++) {
            Path file;
            try (Stream<Path> files = Files.walk(folder)) {
                file = files.filter(path -> path.toString().endsWith(".snapshot"))
                        .findAny()
                        .orElseThrow();
            }
            byte[] content = Files.readAllBytes(file);
            // The first ten bytes are gzip's header, most of which means nothing.
            content[10 + random.nextInt(content.length - 20)] ^= (byte) 0x55;
            Files.write(file, round == 0 ? new byte[0] : content);
            assertRestart(1, 520);
        }
        assertRestart(1, 0);
    }

    private static void erase(Site.App app, String key) {
        Job erasure = app.bean(EdaOperations.class).erase("visits", key);
        Site.soon().until(() -> erasure.status().state() == Job.State.DONE);
        assertThat(app.entities()).doesNotContainKey(key);
    }

    private static List<String> snapshots(Site.App app) {
        return app.jdbc().queryForList("select name from eda_snapshot where part = 0", String.class);
    }

    @Test
    void anErasureReplacesASnapshotFromAClockThatWasAhead() {
        Site.App publisher =
                site.on("h2").publisher().publish(Catalog.views(520, 5).toArray());
        assertRestart(1, 520);
        publisher.jdbc().update("update eda_snapshot set name = concat('009', substring(name, 4))");
        List<String> before = snapshots(publisher);

        Site.App app = start(1);
        erase(app, "p0");
        app.close();

        assertThat(snapshots(publisher)).hasSize(1).doesNotContainAnyElementsOf(before);
    }

    @Test
    void anErasureRemovesASnapshotThatCannotBeReplaced() {
        Site.App publisher =
                site.on("h2").publisher().publish(Catalog.views(520, 5).toArray());
        assertRestart(1, 520);
        publisher.jdbc().execute("alter table eda_snapshot add constraint no_room check (part < 0) nocheck");

        erase(start(1), "p0");

        Site.soon()
                .atMost(Duration.ofSeconds(12))
                .until(() -> snapshots(publisher).isEmpty());
    }

    @Test
    void anErasureRemovesTheSnapshotsOfAViewThatNoLongerSavesAny(@TempDir Path folder) throws IOException {
        site.on("h2").publisher().publish(Catalog.views(520, 5).toArray());
        assertRestart(1, 520);
        site.with("eda.state.snapshots.folder", folder.toString());
        assertRestart(1, 520);
        Site.App app = site.withView(views -> Catalog.visits(views, folds));
        assertThat(snapshots(app)).hasSize(1);

        erase(app, "p0");

        assertThat(snapshots(app)).isEmpty();
        try (Stream<Path> files = Files.walk(folder)) {
            assertThat(files).hasSize(3).allMatch(Files::isDirectory);
        }
    }

    record Count(Object value) {}

    @Test
    void aViewThatWouldComeBackChangedHasNoSnapshot() {
        site.on("h2").publisher().publish(Catalog.views(2, 1).toArray());
        Site.App app = site.withView(views -> views.define("visits", Count.class)
                .on(Catalog.Viewed.class, (count, e) -> new Count(count == null ? 1L : (Long) count.value() + 1))
                .snapshotEvery(Duration.ofHours(1)));

        Site.soon()
                .untilAsserted(() -> assertThat(app.bean(Engine.class).problems())
                        .anyMatch(problem -> problem.text().contains("couldn't save a snapshot")));
        assertThat(snapshots(app)).isEmpty();
        assertThat(app.publish(new Catalog.Viewed("p0")).entities()).containsEntry("p0", new Count(3L));
    }

    @Test
    void aSnapshotOfAnotherLogRefusesTheStart(@TempDir Path folder) {
        site.on("h2").with("eda.state.snapshots.folder", folder.toString());
        site.publisher().publish(Catalog.views(520, 5).toArray()).close();
        assertRestart(1, 520);
        site.on("h2");

        assertThatException().isThrownBy(() -> start(1)).withStackTraceContaining("raise the view's version()");
    }

    @ParameterizedTest
    @ValueSource(strings = {"kafka", "redis"})
    void whatIsSentAgainCountsOnceEvenAfterARestart(String kind) {
        site.on(kind);
        Object[] batch = Catalog.views(2_000, 3).stream()
                .map(event -> EventEnvelope.builder("visits", "product.viewed")
                        .eventId(UUID.randomUUID().toString())
                        .payload(event)
                        .build())
                .toArray();
        Site.App first = start(1).publish(batch).publish(batch);
        assertThat(total(first)).isEqualTo(2_000);
        first.close();
        Site.App other =
                site.withView(views -> Catalog.visits(views, new AtomicLong()), "spring.application.name=other");
        assertThat(total(other.publish(Catalog.views(10_000, 1).toArray()))).isEqualTo(12_000);

        assertThat(total(start(1).publish(batch))).isEqualTo(12_000);
        assertThat(folds).hasValue(10_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"database", "folder"})
    @Tag("faults")
    void aCountIsExactHoweverOftenTheProcessIsKilled(String place, @TempDir Path folder) {
        site.on("postgresql").with("eda.state.snapshots.folder", place.equals("folder") ? folder.toString() : "");
        Site.App publisher = site.publisher();
        String[] arguments = site.properties.entrySet().stream()
                .map(property -> "--" + property)
                .toArray(String[]::new);
        Random random = new Random(7);
        long published = 0;
        for (int life = 0; life < 3; life++) {
            try (ChildJvm child = ChildJvm.start(Counter.class, ChildJvm.quickStart(), arguments)) {
                child.awaitOutput("has caught up");
                for (int batches = 60 + random.nextInt(60); batches > 0; batches--) {
                    publisher.publish(
                            Catalog.views(100, 1 + random.nextInt(100)).toArray());
                    published += 100;
                }
                child.kill();
            }
        }

        assertThat(total(start(1))).isEqualTo(published);
        assertThat(folds.get()).as("events beyond the last snapshot").isLessThan(published);
    }

    @EnableAutoConfiguration
    static class Counter {

        @Bean
        StateView<Long> visits(StateViews views) {
            return Catalog.visits(views, new AtomicLong())
                    .snapshotEvery(Duration.ofMillis(1))
                    .build();
        }

        public static void main(String[] arguments) throws InterruptedException {
            SpringApplication.run(Counter.class, arguments);
            Thread.currentThread().join();
        }
    }

    @Test
    void aViewOffTheHeapFoldsAndIsRestored() {
        site.on("h2").publisher().publish(Catalog.views(520, 5).toArray());
        for (long folded : List.of(520L, 0L)) {
            folds.set(0);
            try (var repository = new OffHeapStateRepository<>("counts", Long.class)) {
                Site.App app = site.withView(views ->
                        Catalog.visits(views, folds).repository(repository).snapshotEvery(Duration.ofHours(1)));

                assertThat(app.view().find("p0")).contains(104L);
                assertThat(total(app)).isEqualTo(520);
                assertThat(folds).hasValue(folded);
                app.close();
            }
        }
    }
}
