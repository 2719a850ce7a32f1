package dev.eda.state;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.engine.Engine;
import dev.eda.spi.Provider;
import dev.eda.state.Catalog.Listed;
import dev.eda.state.Catalog.Priced;
import dev.eda.state.Catalog.Product;
import dev.eda.state.Catalog.Retired;
import dev.eda.testbed.BrokerServer;
import dev.eda.transport.History;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.Assert;

class ViewTests {

    @RegisterExtension
    final Site site = new Site();

    @ParameterizedTest
    @ValueSource(strings = {"h2", "postgresql", "mariadb", "kafka", "redis"})
    void isWholeAtTheStartOnEveryInstanceAndReadsItsOwnWrites(String kind) {
        Site.App publisher = site.on(kind).publisher();
        publisher.publish(
                new Listed("1", "Lamp"),
                new Priced("1", 900),
                new Listed("2", "Desk"),
                new Listed("3", "Sofa"),
                new Retired("2"));
        // These stay in the outbox, for the next instance to send.
        publisher.bean(Engine.class).providers().all().values().forEach(Provider::stop);
        publisher.publish(new Priced("1", 800), EventEnvelope.tombstone("products", "3"), new Priced("4", 5));
        publisher.close();

        Site.App one = site.withView(Catalog::products);
        assertThat(one.view().page(null, 10))
                .containsExactly(Map.entry("1", new Product("Lamp", 800)), Map.entry("4", new Product(null, 5)));

        Site.App two = site.withView(Catalog::products);
        for (long cents = 0; cents < 10; cents++) {
            one.publish(new Priced("1", cents));
            assertThat(one.entities()).containsEntry("1", new Product("Lamp", cents));
        }
        assertThat(two.entities()).isEqualTo(one.entities());
    }

    @Test
    void foldsDestinationsOfSeveralProvidersByClassAliasAndPattern() {
        Site.App app = site.on("redis")
                .withView(
                        views -> views.define("seen", String.class)
                                .on(Listed.class, (text, e) -> requireNonNullElse(text, "") + e.name())
                                .on("*.viewed", (text, e) -> requireNonNullElse(text, "") + "!")
                                .from("visits"),
                        "eda.destinations.visits.provider=database");

        app.publish(
                EventEnvelope.builder("products", "product.added")
                        .key("1")
                        .payload(Map.of("id", "1", "name", "Lamp"))
                        .build(),
                new Priced("1", 1));
        assertThat(app.entities()).isEqualTo(Map.of("1", "Lamp"));
        assertThat(app.publish(new Catalog.Viewed("1")).entities()).isEqualTo(Map.of("1", "Lamp!"));
    }

    @Test
    void aFailingFoldStopsTheViewUntilTheEventIsIgnored() {
        Function<StateViews, StateViews.Builder<Long>> fragile =
                views -> views.define("prices", Long.class).on(Priced.class, (none, e) -> {
                    Assert.state(e.cents() > 0, "secret");
                    return e.cents();
                });
        Site.App app = site.on("h2").withView(fragile::apply);
        app.publish(
                new Priced("1", 1),
                EventEnvelope.builder("products", "product.priced")
                        .eventId("bad")
                        .payload(new Priced("1", 0))
                        .build(),
                new Priced("1", 3));

        assertThatExceptionOfType(StateUnavailableException.class)
                .isThrownBy(app::entities)
                .withMessageContaining("stopped at event bad");
        assertThat(app.view().find("1")).contains(1L);
        assertThat(app.problems())
                .singleElement()
                .asString()
                .contains("view 'prices'", "IllegalStateException")
                .doesNotContain("secret");
        assertThatException()
                .isThrownBy(() -> site.withView(fragile::apply))
                .withStackTraceContaining("stopped at event bad");
        assertThat(site.withView(fragile.andThen(view -> view.ignoring("bad"))).entities())
                .isEqualTo(Map.of("1", 3L));
    }

    @Test
    void healthDoesNotQuoteAnEventThatDoesNotFitItsClass() {
        Site.App app = site.on("h2").withView(Catalog::products);
        app.publish(EventEnvelope.builder("products", "product.priced")
                .key("1")
                .payload(Map.of("id", "1", "cents", "secret"))
                .build());

        assertThatExceptionOfType(StateUnavailableException.class).isThrownBy(app::entities);
        assertThat(app.problems()).singleElement().asString().doesNotContain("secret");
    }

    @Test
    void aStuckOutboxFailsTheStartWhileAnotherApplicationPublishes() {
        Site.App other = site.on("h2").publisher("spring.application.name=other");
        Site.App own = site.publisher();
        own.bean(Engine.class).providers().all().values().forEach(Provider::stop);
        own.publish(new Listed("stuck", "Lamp")).close();
        other.jdbc().execute("alter table eda_log add constraint stuck check (event_key <> 'stuck')");

        CompletableFuture<?> start = CompletableFuture.runAsync(
                () -> site.withView(Catalog::products, "eda.stalled-after=1s"), task -> new Thread(task).start());
        Site.soon().until(() -> {
            other.publish(new Priced("1", 1));
            return start.isDone();
        });

        assertThatException()
                .isThrownBy(start::join)
                .withStackTraceContaining("no progress for 1 s (eda.stalled-after)")
                .withStackTraceContaining("unsent events");
    }

    @Test
    void refusesToAnswerBeforeItIsWhole() {
        site.on("h2");

        assertThatException()
                .isThrownBy(() -> site.start(context -> {
                    Site.define(context, Catalog::products);
                    context.registerBean(
                            "early",
                            Object.class,
                            () -> context.getBean(StateView.class).find("1"));
                }))
                .withStackTraceContaining("isn't whole until the application has started");
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2", "kafka", "redis"})
    void refusesADestinationThatForgetsAndNamesTheSetting(String kind) {
        site.on(kind);

        assertThatException()
                .isThrownBy(() -> site.withView(Catalog::products, "eda.destinations.products.retention=7d"))
                .withStackTraceContaining("Set eda.destinations.products.retention to forever or compact");
        assertThatException()
                .isThrownBy(() -> site.withView(Catalog::products, "eda.destinations.products.retention=compact"))
                .withStackTraceContaining("declare that with foldsReplace()");
        assertThatException()
                .isThrownBy(() -> site.withView(Catalog::products, "eda.provider=memory"))
                .withStackTraceContaining("Set eda.destinations.products.provider");
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2", "redis"})
    void refusesADestinationThatHasAlreadyLostEvents(String kind) {
        Site.App publisher = site.on(kind)
                .publisher("eda.destinations.products.retention=1h", "eda.destinations.products.partitions=1");
        CountDownLatch handled = new CountDownLatch(1);
        publisher.bean(EventPublisher.class).subscribe("*", event -> handled.countDown());
        publisher.publish(new Listed("1", "Lamp"), new Listed("2", "Desk"));
        Site.soon().until(() -> handled.getCount() == 0);
        History history = publisher
                .bean(Engine.class)
                .providers()
                .all()
                .values()
                .iterator()
                .next()
                .transport()
                .history()
                .orElseThrow();
        Site.soon().until(() -> {
            publisher.advance(Duration.ofHours(2));
            return history.spans(Set.of("products")).values().stream()
                    .anyMatch(span -> span.lostUpTo() > History.START);
        });
        publisher.close();

        assertThatException()
                .isThrownBy(() -> site.withView(Catalog::products))
                .withStackTraceContaining("some that it hasn't read have been deleted");
    }

    @Test
    void refusesADestinationThatHasMovedUntilItsVersionIsRaised() {
        Site.App before = site.on("redis").withView(Catalog::products, "eda.provider=database");
        before.publish(new Listed("1", "Lamp")).entities();
        before.close();

        assertThatException()
                .isThrownBy(() -> site.withView(Catalog::products))
                .withStackTraceContaining("'products', which has moved from database to redis");
        assertThat(site.withView(views -> Catalog.products(views).version(2)).entities())
                .isEmpty();
    }

    @Test
    void refusesAKafkaTopicWhoseStartHasBeenDeleted() throws Exception {
        site.on("kafka")
                .with("eda.destinations.products.partitions", 1)
                .withView(Catalog::products)
                .publish(new Listed("1", "Lamp"), new Priced("1", 1))
                .entities();
        try (Admin admin =
                Admin.create(Map.of("bootstrap.servers", site.properties.get("spring.kafka.bootstrap-servers")))) {
            admin.deleteRecords(Map.of(
                            new TopicPartition(site.namespace + ".products", 0), RecordsToDelete.beforeOffset(1)))
                    .all()
                    .get();
        }

        assertThatException()
                .isThrownBy(() -> site.withView(Catalog::products))
                .withStackTraceContaining("some that it hasn't read have been deleted");
    }

    @Test
    void waitsNoLongerThanAskedDuringAnOutageAndGoesOnAfterIt() {
        try (BrokerServer redis = BrokerServer.start("redis")) {
            site.on("h2").with("eda.provider", "redis").properties.putAll(redis.properties());
            Site.App app = site.withView(views -> Catalog.visits(views, new AtomicLong()));
            app.publish(Catalog.views(10, 1).toArray()).entities();

            redis.kill();
            app.publish(Catalog.views(5, 1).toArray());
            assertThatExceptionOfType(StateUnavailableException.class)
                    .isThrownBy(() -> app.view().awaitCaughtUp(Duration.ofMillis(300)))
                    .withMessageContaining("within 300 ms");

            redis.restart();
            assertThat(app.entities()).isEqualTo(Map.of("p0", 15L));
            app.close();
        }
    }
}
