package dev.eda.benchmarks.state;

import dev.eda.EventEnvelope;
import dev.eda.benchmarks.report.Figure;
import dev.eda.benchmarks.workload.Database;
import dev.eda.benchmarks.workload.Rounds;
import dev.eda.benchmarks.workload.Server;
import dev.eda.benchmarks.workload.Timing;
import dev.eda.state.store.Index;
import dev.eda.state.store.Indexer;
import dev.eda.state.store.JdbcMessageStores;
import dev.eda.state.store.MessageStore;
import dev.eda.state.store.MessageStores;
import dev.eda.state.store.Position;
import dev.eda.state.store.RedisMessageStores;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.springframework.util.Assert;

/** Fills each kind of store to a small and a large size, with ten entries to a key, and then reads keys. */
final class StoreRates {

    private static final int READS = 2_000;

    private final Timing timing;

    StoreRates(Timing timing) {
        this.timing = timing;
    }

    void all() {
        try (Database database = new Database(Server.POSTGRES);
                Shop shop = new Shop(database.url())) {
            Indexer indexer = Indexer.partitionKey();
            RedisMessageStores redis = shop.context.getBean(RedisMessageStores.class);
            Supplier<String> name = () -> UUID.randomUUID().toString();
            measure("Indexing", () -> MessageStores.indexing(indexer));
            measure("Ring buffer", () -> MessageStores.ringBuffer(timing.backlog(), indexer));
            measure("Compacting", () -> MessageStores.compacting(indexer));
            measure("JDBC", () -> shop.context.getBean(JdbcMessageStores.class).open(name.get(), indexer));
            measure("Redis ring buffer", () -> redis.ringBuffer(name.get(), timing.backlog()));
            measure("Redis indexed", () -> redis.indexed(name.get(), timing.backlog(), Duration.ofDays(1), indexer));
        }
    }

    private void measure(String kind, Supplier<MessageStore> stores) {
        fill(stores.get(), timing.backlog() / 20);
        for (int size : List.of(timing.backlog() / 100, timing.backlog())) {
            MessageStore store = stores.get();
            String label = "%s, %,d entries: ".formatted(kind, size);
            new Figure(label + "appends/s", List.of(size * 1e3 / Rounds.millis(() -> fill(store, size)))).print();
            if (!store.indexes().isEmpty()) {
                Random random = new Random(1);
                new Rounds(timing.rounds())
                        .measure(
                                label + "reading a key, µs",
                                "",
                                () -> Rounds.millis(() -> {
                                            for (int n = 0; n < READS; n++) {
                                                Assert.state(
                                                        !store.stream(
                                                                        Index.PARTITION_KEY,
                                                                        "product-" + random.nextInt(size / 10))
                                                                .toList()
                                                                .isEmpty(),
                                                        "A key is missing");
                                            }
                                        })
                                        * 1e3
                                        / READS);
            }
        }
    }

    private static void fill(MessageStore store, int size) {
        for (int from = 0; from < size; from += 500) {
            store.appendAll(IntStream.range(from, Math.min(size, from + 500))
                    .mapToObj(n -> {
                        Shop.Priced event = Shop.event(n, size);
                        return new MessageStore.Input(
                                EventEnvelope.builder("products", "product.priced")
                                        .key(event.id())
                                        .payload(event)
                                        .build(),
                                new Position("p", n));
                    })
                    .toList());
        }
    }
}
