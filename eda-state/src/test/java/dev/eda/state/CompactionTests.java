package dev.eda.state;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import dev.eda.EdaOperations;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.Job;
import dev.eda.engine.Engine;
import dev.eda.state.Catalog.Listed;
import dev.eda.state.Catalog.Priced;
import dev.eda.state.Catalog.Retired;
import dev.eda.transport.Erasure;
import dev.eda.transport.History;
import dev.eda.transport.Partition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompactionTests {

    @RegisterExtension
    final Site site = new Site()
            .with("eda.destinations.products.retention", "compact")
            .with("eda.destinations.products.partitions", 2);

    private Site.App withView() {
        return site.withView(views -> Catalog.products(views).foldsReplace());
    }

    /** What the provider holds now, of one key. */
    private static List<String> kept(Site.App app, String key) {
        Engine engine = app.bean(Engine.class);
        History history = engine.providers()
                .all()
                .values()
                .iterator()
                .next()
                .transport()
                .history()
                .orElseThrow();
        Map<Partition, History.Span> spans = history.spans(Set.of("products"));
        List<String> kept = new ArrayList<>();
        try (History.Tail tail = history.open(Set.of("products"), Map.of())) {
            while (spans.entrySet().stream()
                    .anyMatch(span -> tail.positions().get(span.getKey())
                            < span.getValue().end())) {
                tail.poll(Duration.ofMillis(20)).stream()
                        .filter(event -> key.equals(event.message().key()))
                        .map(engine.reader()::asStored)
                        .forEach(event -> kept.add(event.eventType()
                                + requireNonNullElse(event.payload().get("cents"), "")));
            }
        }
        return kept;
    }

    private static void awaitKept(Site.App app, String key, String... expected) {
        Site.soon().untilAsserted(() -> {
            app.advance(Duration.ofMillis(1));
            assertThat(kept(app, key)).containsExactly(expected);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2", "postgresql", "mariadb", "redis"})
    void aViewOfWhatIsLeftEqualsOneThatSawEverything(String kind) {
        site.on(kind);
        Site.App live = withView();
        Random random = new Random(kind.hashCode());
        for (int round = 0; round < 30; round++) {
            live.publish(Stream.generate(() -> {
                        String id = "p" + random.nextInt(150);
                        return switch (random.nextInt(8)) {
                            case 0 -> new Retired(id);
                            case 1 -> EventEnvelope.tombstone("products", id);
                            case 2, 3, 4 -> new Listed(id, "n" + random.nextInt());
                            default -> new Priced(id, random.nextInt());
                        };
                    })
                    .limit(100)
                    .toArray());
            live.advance(Duration.ofMillis(1));
        }
        live.publish(
                new Priced("a", 1),
                new Listed("a", "Lamp"),
                new Priced("a", 2),
                new Priced("b", 1),
                EventEnvelope.tombstone("products", "b"),
                new Listed("b", "Desk"));

        awaitKept(live, "a", "product.listed", "product.priced2");
        awaitKept(live, "b", "eda.tombstone", "product.listed");
        assertThat(withView().entities()).isEqualTo(live.entities()).hasSizeGreaterThan(50);
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2", "redis"})
    void itNeverGetsAheadOfAGroup(String kind) {
        site.on(kind).with("eda.destinations.products.partitions", 1);
        Queue<Long> heard = new ConcurrentLinkedQueue<>();
        Site.App app = withView();
        app.bean(EventPublisher.class)
                .subscribe("product.priced", event -> heard.add(event.payloadAs("cents", Long.class)));
        app.publish(new Priced("a", 1), new Priced("a", 2));
        Site.soon().until(() -> heard.size() == 2);
        app.bean(Engine.class).stopConsuming();
        app.publish(new Priced("a", 3), new Priced("a", 4)).entities();

        awaitKept(app, "a", "product.priced2", "product.priced3", "product.priced4");
        app.bean(Engine.class).startConsuming();
        awaitKept(app, "a", "product.priced4");
        assertThat(heard).containsExactly(1L, 2L, 3L, 4L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2", "redis"})
    void aStartWaitsForWhatHasReplacedEventsWhileItWasReading(String kind) {
        Site.App publisher =
                site.on(kind).with("eda.destinations.products.partitions", 1).publisher();
        publisher.publish(
                IntStream.range(0, 12_000).mapToObj(n -> new Priced("p" + n, 1)).toArray());
        publisher.publish(new Priced("late", 1), new Priced("last", 1));
        AtomicBoolean first = new AtomicBoolean(true);

        Site.App app = site.withView(views -> views.define("prices", Long.class)
                .foldsReplace()
                .on(Priced.class, (none, e) -> {
                    if (first.getAndSet(false)) {
                        publisher.publish(IntStream.range(0, 3_000)
                                .mapToObj(n -> new Priced("q" + n, 1))
                                .toArray());
                        awaitKept(publisher.publish(new Priced("late", 2)), "late", "product.priced2");
                    } else if (e.cents() == 2) {
                        Site.soon().pollDelay(Duration.ofSeconds(2)).until(() -> true);
                    }
                    return e.cents();
                }));

        assertThat(app.view().find("late")).isPresent();
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2", "redis"})
    void anErasureReachesAJournalThatWasAwayUntilAfterTheNextTombstone(String kind) {
        Supplier<Site.App> archive = () -> site.start(
                context -> context.registerBean(
                        Journal.class,
                        () -> context.getBean(Journals.class)
                                .define("all")
                                .from("products")
                                .build()),
                "spring.application.name=archive");
        Site.App publisher =
                site.on(kind).withView(views -> Catalog.products(views).foldsReplace());
        publisher.publish(new Listed("a", "Lamp")).entities();
        archive.get().close();

        Job erasure = publisher.bean(EdaOperations.class).erase("products", "a");
        Site.soon().until(() -> erasure.status().state() == Job.State.DONE);
        publisher
                .publish(new Priced("a", 1), EventEnvelope.tombstone("products", "a"))
                .entities();
        Site.soon().until(() -> {
            publisher.advance(Duration.ofMillis(1));
            return kept(publisher, "a").stream().allMatch(EventEnvelope.TOMBSTONE::equals);
        });

        assertThat(archive.get()
                        .bean(Journal.class)
                        .entriesOf("a")
                        .map(entry -> entry.event().eventType()))
                .containsExactly(EventEnvelope.TOMBSTONE);
    }

    @Test
    void kafkaKeepsTheLastOfEachTypeInOrderAndEveryTombstone() throws Exception {
        site.on("kafka").with("eda.destinations.products.partitions", 1);
        Site.App live = withView();
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, site.namespace + ".products");
        try (Admin admin =
                Admin.create(Map.of("bootstrap.servers", site.properties.get("spring.kafka.bootstrap-servers")))) {
            assertThat(admin.describeConfigs(List.of(topic))
                            .all()
                            .get()
                            .get(topic)
                            .get("min.compaction.lag.ms")
                            .value())
                    .isEqualTo("604800000");
            admin.incrementalAlterConfigs(Map.of(
                            topic,
                            Map.of("min.compaction.lag.ms", "0", "segment.ms", "10", "min.cleanable.dirty.ratio", "0")
                                    .entrySet()
                                    .stream()
                                    .map(setting -> new AlterConfigOp(
                                            new ConfigEntry(setting.getKey(), setting.getValue()),
                                            AlterConfigOp.OpType.SET))
                                    .toList()))
                    .all()
                    .get();
        }
        live.publish(
                new Priced("a", 1),
                new Listed("a", "Lamp"),
                new Priced("a", 2),
                new Priced("b", 1),
                EventEnvelope.tombstone("products", "b"),
                new Listed("b", "Desk"));

        live.publish(Erasure.of("products", "c"), EventEnvelope.tombstone("products", "c"), new Priced("a", 2));

        // Kafka leaves the newest segment alone, and only a write starts another.
        Site.soon()
                .untilAsserted(() -> assertThat(kept(live.publish(new Priced("other", 0)), "a"))
                        .containsExactly("product.listed", "product.priced2"));
        assertThat(withView().entities()).isEqualTo(live.entities()).containsEntry("b", new Catalog.Product("Desk", 0));
        assertThat(kept(live, "c")).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2", "kafka", "redis"})
    void itCannotBeUndone(String kind) {
        site.on(kind);
        withView().close();

        assertThatException()
                .isThrownBy(() -> site.withView(Catalog::products, "eda.destinations.products.retention=forever"))
                .withStackTraceContaining("is compacted, and can't be given another retention");
    }
}
