package dev.eda.benchmarks.state;

import static java.util.Objects.requireNonNull;

import dev.eda.EventPublisher;
import dev.eda.benchmarks.workload.Database;
import dev.eda.benchmarks.workload.Rounds;
import dev.eda.benchmarks.workload.Server;
import dev.eda.benchmarks.workload.Timing;
import dev.eda.state.StateView;
import dev.eda.state.StateViews;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Times a view from its definition until it is whole, in an application that has started. */
final class ViewBuilds {

    private final int events;
    private final Rounds rounds;

    ViewBuilds(Timing timing) {
        this.events = timing.backlog();
        this.rounds = new Rounds(timing.rounds());
    }

    void onKafka() {
        try (Shop shop = new Shop(null)) {
            shop.publish(events);
        }
        String table = "GlobalKTable, which parses nothing, ms";
        rounds.measure(table, "", () -> StreamsTables.globalTable(events / 10));
        String parsing = "Kafka Streams global store that parses and folds, ms";
        rounds.measure(parsing, "", () -> StreamsTables.foldingStore(events / 10));
        rounds.measure("View on Kafka, ms", table, () -> build(null, UnaryOperator.identity()));
    }

    void onDatabase() {
        try (Database database = new Database(Server.POSTGRES)) {
            try (Shop shop = new Shop(database.url())) {
                shop.publish(events);
                shop.view().build();
            }
            String drain = "Drain by an empty listener, ms";
            rounds.measure(drain, "", () -> drain(database.url()));
            String replay = "View on the database, ms";
            rounds.measure(replay, drain, () -> build(database.url(), UnaryOperator.identity()));
            rounds.measure(
                    "View from a snapshot, ms",
                    replay,
                    () -> build(database.url(), view -> view.snapshotEvery(Duration.ofHours(1))));
        }
    }

    private double build(@Nullable String url, UnaryOperator<StateViews.Builder<Shop.Product>> more) {
        try (Shop shop = new Shop(url)) {
            return Rounds.millis(
                    () -> Assert.state(more.apply(shop.view()).build().size() == events / 10, "The view isn't whole"));
        }
    }

    private double drain(String url) {
        try (Shop shop = new Shop(url, "eda.group=g" + UUID.randomUUID())) {
            Semaphore handled = new Semaphore(0);
            return Rounds.millis(() -> {
                shop.context.getBean(EventPublisher.class).subscribe("*", event -> {
                    event.payloadAs(Shop.Priced.class);
                    handled.release();
                });
                handled.acquireUninterruptibly(events);
            });
        }
    }

    void find() {
        try (Shop shop = new Shop(null, "eda.namespace=find")) {
            shop.publish(events / 10);
            StateView<Shop.Product> view = shop.view().build();
            Map<String, Shop.Product> map =
                    view.stream().collect(Collectors.toConcurrentMap(Map.Entry::getKey, Map.Entry::getValue));
            List<String> shuffled = new ArrayList<>(map.keySet());
            Collections.shuffle(shuffled, new Random(1));
            // Copies, since a request's id is never the map's own instance.
            String[] ids = shuffled.stream()
                    .map(id -> String.valueOf(id.toCharArray()))
                    .toArray(String[]::new);
            String plain = "ConcurrentHashMap.get, ns";
            rounds.measure(
                    plain,
                    "",
                    () -> nanosEach(ids, id -> requireNonNull(map.get(id)).cents()));
            rounds.measure(
                    "find, ns",
                    plain,
                    () -> nanosEach(ids, id -> view.find(id).orElseThrow().cents()));
        }
    }

    private static double nanosEach(String[] ids, ToLongFunction<String> lookUp) {
        int passes = 1_000;
        return Rounds.millis(() -> {
                    long sum = 0;
                    for (int pass = 0; pass < passes; pass++) {
                        for (String id : ids) {
                            sum += lookUp.applyAsLong(id);
                        }
                    }
                    Assert.state(sum > 0, "Nothing was found");
                })
                * 1e6
                / passes
                / ids.length;
    }
}
