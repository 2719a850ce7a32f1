package dev.eda.operate;

import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.engine.Engine;
import dev.eda.listener.ListenerRegistry;
import dev.eda.spi.KnownEvents;
import dev.eda.spi.Spelling;
import dev.eda.store.Storage;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Refuses a destination that nothing knows, since work on a misspelt one would end as if it had been done. Thread-safe. */
public final class KnownDestinations {

    private final DeadLetters deadLetters;

    /** The cheap ones come first, because the log has no index by destination. */
    private final List<Supplier<? extends Collection<String>>> sources;

    /** An erasure may delete the last trace of its destination, and can still be repeated. */
    private final Set<String> accepted = ConcurrentHashMap.newKeySet();

    public KnownDestinations(Supplier<List<KnownEvents>> declared, Engine engine) {
        this.deadLetters = engine.deadLetters();
        this.sources = List.of(
                () -> accepted,
                () -> declared.get().stream().map(KnownEvents::destination).toList(),
                () -> heardBy(engine.listeners()),
                () -> engine.monitor().destinations(),
                () -> stored(engine),
                () -> onTransports(engine));
    }

    void require(String destination) {
        Set<String> known = new TreeSet<>();
        for (int next = 0; next < sources.size() && !known.contains(destination); next++) {
            known.addAll(sources.get(next).get());
        }
        if (!known.contains(destination)
                && deadLetters.count(DeadLetterFilter.all().destination(destination)) == 0) {
            throw new IllegalArgumentException("No destination '" + destination + "' is known, so nothing was done."
                    + (known.isEmpty() ? "" : " Did you mean '" + Spelling.nearest(destination, known) + "'?"));
        }
        accepted.add(destination);
    }

    private static List<String> heardBy(ListenerRegistry listeners) {
        return listeners.listeners().stream()
                .flatMap(listener -> listener.selectors().stream())
                .flatMap(selector -> selector.destinations().stream())
                .toList();
    }

    private static Set<String> stored(Engine engine) {
        Storage storage = engine.storage();
        return storage == null ? Set.of() : storage.maintenance().destinations();
    }

    private static List<String> onTransports(Engine engine) {
        return engine.providers().all().values().stream()
                .flatMap(provider -> provider.destinations().stream())
                .toList();
    }
}
