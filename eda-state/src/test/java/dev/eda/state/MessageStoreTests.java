package dev.eda.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.eda.EventEnvelope;
import dev.eda.EventHeaders;
import dev.eda.MessageKey;
import dev.eda.state.store.Index;
import dev.eda.state.store.Indexer;
import dev.eda.state.store.JdbcMessageStores;
import dev.eda.state.store.MessageStore;
import dev.eda.state.store.MessageStoreEntry;
import dev.eda.state.store.MessageStores;
import dev.eda.state.store.Position;
import dev.eda.state.store.RedisMessageStores;
import dev.eda.transport.Erasure;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** One contract for every kind of store. */
@ParameterizedClass
@ValueSource(strings = {"indexing", "ring", "compacting", "h2", "postgresql", "mariadb", "redis-ring", "redis-indexed"})
class MessageStoreTests {

    private static final int RING = 1_500;
    private static final Indexer INDEXER = Indexer.composite(
            Indexer.partitionKey(), Indexer.origin(), Indexer.serviceInstance("one"), Indexer.journalKey());

    @RegisterExtension
    final Site site = new Site();

    private final String kind;
    private final MessageStore store;
    private Site.App app;

    MessageStoreTests(String kind) {
        this.kind = kind;
        this.store = open();
    }

    /** The lasting kinds open the same entries again. */
    private MessageStore open() {
        if (app == null && !kind.matches("indexing|ring|compacting")) {
            app = site.on(kind.replaceAll("-.*", "")).publisher("eda.provider=memory");
        }
        return switch (kind) {
            case "indexing" -> store != null ? store : MessageStores.indexing(INDEXER);
            case "ring" -> store != null ? store : MessageStores.ringBuffer(RING, INDEXER);
            case "compacting" -> store != null ? store : MessageStores.compacting(INDEXER);
            case "redis-ring" -> app.bean(RedisMessageStores.class).ringBuffer("s", RING);
            case "redis-indexed" -> app.bean(RedisMessageStores.class).indexed("s", RING, Duration.ofHours(1), INDEXER);
            default -> app.bean(JdbcMessageStores.class).open("s", INDEXER);
        };
    }

    private static EventEnvelope event(String destination, String key, int n) {
        return EventEnvelope.builder(destination, "counted")
                .key(MessageKey.of(key, "slot" + n))
                .header(EventHeaders.SENDER, "app" + n % 2)
                .payload(Map.of("n", n))
                .build();
    }

    private static List<Integer> numbers(Stream<MessageStoreEntry> entries) {
        return entries.map(entry -> entry.event().payloadAs("n", Integer.class)).toList();
    }

    private static List<MessageStore.Input> inputs(int count) {
        return IntStream.range(0, count)
                .mapToObj(n ->
                        new MessageStore.Input(event(n % 3 == 0 ? "a" : "A", "k" + n % 7, n), new Position("p", n)))
                .toList();
    }

    @Test
    void readsInOrderByDestinationAndByIndex() {
        List<MessageStore.Input> inputs = inputs(1_200);
        store.appendAll(inputs);

        assertThat(open().stream().map(entry -> new MessageStore.Input(entry.event(), entry.position())))
                .containsExactlyElementsOf(inputs);
        assertThat(numbers(store.stream("a")))
                .isEqualTo(IntStream.range(0, 400).map(n -> n * 3).boxed().toList());
        assertThat(store.stream("other")).isEmpty();
        assertThat(store.destinations()).containsExactlyInAnyOrder("a", "A");
        assertThat(store.latestPositions("a")).isEqualTo(Map.of("p", 1_197L));
        if (kind.equals("redis-ring")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> store.stream(Index.ORIGIN, "app1"))
                    .withMessageContaining("no index origin");
        } else {
            assertThat(numbers(store.stream(Index.PARTITION_KEY, "k3")
                            .filter(entry ->
                                    entry.indexValues().get(Index.ORIGIN).equals("app1"))))
                    .isEqualTo(IntStream.range(0, 1_200)
                            .filter(n -> n % 14 == 3)
                            .boxed()
                            .toList());
            assertThat(store.stream(Index.SERVICE_INSTANCE, "one")).hasSize(1_200);
            assertThat(store.stream(Index.JOURNAL_KEY, "K3")).isEmpty();
        }
    }

    @Test
    void passesOverRedeliveriesAndErasesAKey() {
        EventEnvelope first = event("a", "k", 1);
        store.append(first, new Position("p", 10));
        store.append(first);
        store.append(first, new Position("p", 11));
        store.append(event("a", "k", 2), new Position("p", 11));
        store.append(event("a", "other", 3), new Position("q", 1));
        store.append(event("b", "k", 4));
        assertThat(numbers(store.stream())).containsExactly(1, 3, 4);

        store.erase("a", "k");
        assertThat(numbers(store.stream())).containsExactly(3, 4);
        assertThat(numbers(store.stream("a"))).containsExactly(3);

        store.appendAll(Stream.of(event("a", "other", 5), Erasure.of("a", "other"), event("a", "other", 6))
                .map(event -> new MessageStore.Input(event, null))
                .toList());
        assertThat(numbers(store.stream())).containsExactly(4, 6);

        assertThatExceptionOfType(UnsupportedOperationException.class)
                .isThrownBy(() -> store.readOnly().append(first));
        assertThat(numbers(store.readOnly().stream())).containsExactly(4, 6);
    }

    @Test
    void takesEachEventOnceFromWritersThatRaceAndKeepsToItsSize() {
        List<MessageStore.Input> inputs = inputs(2_000);
        CompletableFuture.allOf(Stream.of(37, 50, 111)
                        .map(step -> {
                            MessageStore own = open();
                            return CompletableFuture.runAsync(
                                    () -> {
                                        for (int from = 0; from < inputs.size(); from += step) {
                                            own.appendAll(inputs.subList(from, Math.min(inputs.size(), from + step)));
                                        }
                                    },
                                    task -> new Thread(task).start());
                        })
                        .toArray(CompletableFuture<?>[]::new))
                .join();

        int first = kind.matches("ring|redis.*") ? 2_000 - RING : 0;
        assertThat(numbers(store.stream()))
                .isEqualTo(IntStream.range(first, 2_000).boxed().toList());
        assertThat(numbers(store.stream("a")))
                .isEqualTo(IntStream.range(first, 2_000)
                        .filter(n -> n % 3 == 0)
                        .boxed()
                        .toList());
    }

    @Test
    void readsLargeEventsAFewAtATime() {
        store.appendAll(IntStream.range(0, 8)
                .mapToObj(n -> new MessageStore.Input(
                        event("a", "k", n).toBuilder()
                                .payload(Map.of("n", n, "text", "x".repeat(900_000)))
                                .build(),
                        null))
                .toList());

        assertThat(numbers(store.stream())).containsExactly(0, 1, 2, 3, 4, 5, 6, 7);
    }
}
