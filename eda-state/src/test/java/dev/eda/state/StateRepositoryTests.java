package dev.eda.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.eda.store.Pages;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One contract for both repositories. */
@ParameterizedClass
@ValueSource(strings = {"heap", "off-heap"})
class StateRepositoryTests {

    record Item(long n, @JsonIgnore String secret) {}

    private final StateRepository<Item> items;

    StateRepositoryTests(String kind) {
        items = kind.equals("heap")
                ? new ConcurrentMapStateRepository<>("items")
                : new OffHeapStateRepository<>("items", Item.class);
    }

    @AfterEach
    void close() throws Exception {
        if (items instanceof AutoCloseable closeable) {
            closeable.close();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void agreesWithASortedMap(int seed) {
        Random random = new Random(seed);
        TreeMap<String, Item> model = new TreeMap<>();
        for (int step = 0; step < 3_000; step++) {
            String id = List.of("a", "A", "é", "😀", " ").get(random.nextInt(5)) + random.nextInt(60);
            assertThat(items.get(id)).isEqualTo(Optional.ofNullable(model.get(id)));
            if (step > 1_500) {
                assertThat(items.page(id, 1))
                        .isEqualTo(Stream.ofNullable(model.higherEntry(id)).toList());
            }
            Item item = new Item(random.nextLong(), "s" + step);
            switch (random.nextInt(3)) {
                case 0 -> {
                    items.put(id, item);
                    model.put(id, item);
                }
                case 1 -> {
                    items.remove(id);
                    model.remove(id);
                }
                default ->
                    assertThat(items.compute(id, present -> present == null ? item : null))
                            .isEqualTo(Optional.ofNullable(
                                    model.compute(id, (unused, present) -> present == null ? item : null)));
            }
        }
        assertThat(items.size()).isEqualTo(model.size());
        assertThat(items.stream()).containsExactlyInAnyOrderElementsOf(model.entrySet());
        assertThat(Pages.flatten(items.page(null, 7), last -> items.page(last.getKey(), 7)))
                .containsExactlyElementsOf(model.entrySet());
        assertThat(items.page("b", 1)).containsExactly(model.higherEntry("b"));

        items.clear();
        assertThat(items.size()).isZero();
        assertThat(items.page(null, 10)).isEmpty();
    }

    @Test
    void computesAtomically() {
        CompletableFuture.allOf(IntStream.range(0, 4)
                        .mapToObj(thread -> CompletableFuture.runAsync(
                                () -> IntStream.range(0, 2_000)
                                        .forEach(n -> items.compute(
                                                "a", item -> new Item(item == null ? 1 : item.n() + 1, ""))),
                                task -> new Thread(task).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();

        assertThat(items.get("a")).map(Item::n).contains(8_000L);
    }

    @Test
    void changesNothingIfTheFunctionThrows() {
        items.put("a", new Item(1, ""));

        assertThatIllegalStateException()
                .isThrownBy(() -> items.compute("a", item -> {
                    throw new IllegalStateException();
                }));
        assertThat(items.get("a")).contains(new Item(1, ""));
    }
}
