package dev.eda.state.store;

import dev.eda.EventEnvelope;
import dev.eda.EventHeaders;
import dev.eda.MessageKey;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Works out an event's index values. Immutable. */
public final class Indexer {

    public static final Indexer NONE = new Indexer(Map.of());

    private final Map<Index, Function<EventEnvelope, @Nullable String>> rules;

    private Indexer(Map<Index, Function<EventEnvelope, @Nullable String>> rules) {
        this.rules = rules;
    }

    /** An event for which the function returns null isn't in the index. */
    public static Indexer of(Index index, Function<EventEnvelope, @Nullable String> value) {
        return new Indexer(Map.of(index, value));
    }

    public static Indexer partitionKey() {
        return of(Index.PARTITION_KEY, Indexer::keyOf);
    }

    /** Files each event under its partition key. For another journal key, use {@link #of}. */
    public static Indexer journalKey() {
        return of(Index.JOURNAL_KEY, Indexer::keyOf);
    }

    /** Files each event under the application that published it. */
    public static Indexer origin() {
        return of(Index.ORIGIN, event -> event.headers().get(EventHeaders.SENDER));
    }

    /** Files all that is appended here under a source of your naming, such as an import. */
    public static Indexer origin(String origin) {
        return of(Index.ORIGIN, event -> origin);
    }

    /** Files all that this instance appends under its name, in a store that several share. */
    public static Indexer serviceInstance(String instance) {
        return of(Index.SERVICE_INSTANCE, event -> instance);
    }

    public static Indexer composite(Indexer... indexers) {
        Map<Index, Function<EventEnvelope, @Nullable String>> all = new HashMap<>();
        for (Indexer indexer : indexers) {
            indexer.rules.forEach((index, rule) ->
                    Assert.isNull(all.put(index, rule), () -> "Two indexers fill the index " + index.name()));
        }
        return new Indexer(all);
    }

    Set<Index> indexes() {
        return Set.copyOf(rules.keySet());
    }

    Map<Index, String> valuesOf(EventEnvelope event) {
        Map<Index, String> values = new HashMap<>();
        rules.forEach((index, rule) -> values.compute(index, (unused, none) -> rule.apply(event)));
        return Map.copyOf(values);
    }

    static @Nullable String keyOf(EventEnvelope event) {
        MessageKey key = event.key();
        return key == null ? null : key.partitionKey();
    }
}
