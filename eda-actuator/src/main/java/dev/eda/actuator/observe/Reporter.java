package dev.eda.actuator.observe;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.eda.actuator.catalog.Catalog;
import dev.eda.consume.ConsumerState;
import dev.eda.engine.Engine;
import dev.eda.engine.EngineSettings;
import dev.eda.listener.ListenerRegistry;
import dev.eda.spi.EventPattern;
import dev.eda.spi.Listener;
import dev.eda.store.ListenerBacklog;
import dev.eda.store.Roster;
import dev.eda.transport.Partition;
import dev.eda.workers.Stopwatch;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;

/** Writes this instance's {@link Report}. One thread uses it. */
final class Reporter {

    private final Engine engine;
    private final ListenerRegistry listeners;
    private final Traffic traffic;
    private final Catalog catalog;
    private final Duration stalledAfter;
    private final String instance = UUID.randomUUID().toString();
    private final Instant startedAt;
    private final String host = ManagementFactory.getRuntimeMXBean().getName();

    private final Stopwatch sinceRates;
    private List<Report.Rate> published = List.of();
    private List<Report.Rate> handled = List.of();

    Reporter(Engine engine, ListenerRegistry listeners, Traffic traffic, Catalog catalog, Duration stalledAfter) {
        this.engine = engine;
        this.listeners = listeners;
        this.traffic = traffic;
        this.catalog = catalog;
        this.stalledAfter = stalledAfter;
        this.startedAt = engine.workers().clock().now();
        this.sinceRates = engine.workers().stopwatch();
    }

    String instance() {
        return instance;
    }

    Report report(Map<String, ListenerBacklog> inMemory) {
        // Over less than a second, a few events would give a misleading rate.
        double seconds = sinceRates.elapsed().toNanos() / 1e9;
        if (seconds >= 1) {
            sinceRates.restart();
            published = traffic.takePublished(seconds);
            handled = traffic.takeHandled(seconds);
        }
        EngineSettings settings = engine.settings();
        Map<String, List<ConsumerState>> consumers = engine.consumers().states();
        return new Report(
                instance,
                settings.application(),
                host,
                startedAt,
                settings.limits().concurrency(),
                List.copyOf(settings.providersInUse()),
                settings.consumersEnabled() ? withBacklogs(listeners(consumers), inMemory) : List.of(),
                consumers.entrySet().stream()
                        .flatMap(bus -> bus.getValue().stream()
                                .filter(state -> !state.membership().broadcast())
                                .map(state -> reading(bus.getKey(), state)))
                        .toList(),
                catalog.classes().stream()
                        .map(type -> new Report.Address(type.destination(), type.type()))
                        .toList(),
                published,
                handled);
    }

    private List<Report.ListenerInfo> listeners(Map<String, List<ConsumerState>> consumers) {
        Set<String> tripped = consumers.values().stream()
                .flatMap(List::stream)
                .flatMap(state -> state.tripped().stream())
                .collect(Collectors.toSet());
        return listeners.listeners().stream()
                .collect(Collectors.groupingBy(Listener::id, TreeMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(overloads -> new Report.ListenerInfo(
                        overloads.getKey(),
                        engine.consumers().groupOf(overloads.getValue().get(0)).orElse(null),
                        overloads.getValue().stream()
                                .flatMap(listener -> listener.selectors().stream())
                                .map(selector -> new Roster.Interest(
                                        selector.patterns().stream()
                                                .map(EventPattern::toString)
                                                .toList(),
                                        selector.destinations()))
                                .toList(),
                        overloads.getValue().get(0).options().transaction() != null,
                        engine.consumers().paused().contains(overloads.getKey()),
                        tripped.contains(overloads.getKey()),
                        requireNonNullElse(
                                overloads.getValue().get(0).options().flow().concurrency(), 0),
                        0,
                        0))
                .toList();
    }

    List<Report.ListenerInfo> withBacklogs(
            Collection<Report.ListenerInfo> known, Map<String, ListenerBacklog> backlogs) {
        long now = engine.workers().clock().now().toEpochMilli();
        return known.stream()
                .map(listener -> {
                    ListenerBacklog backlog = backlogs.get(listener.id());
                    return backlog == null || backlog.count() == 0
                            ? listener
                            : listener.plus(
                                    backlog.count(), (now - backlog.oldestAt().toEpochMilli()) / 1000.0);
                })
                .toList();
    }

    private Report.Reading reading(String provider, ConsumerState state) {
        String group = state.membership().group();
        List<String> partitions = state.partitions().stream()
                .sorted(Comparator.comparing(Partition::stream).thenComparingInt(Partition::number))
                .map(partition -> partition.stream().replace(provider + ":", "") + "/" + partition.number())
                .toList();
        return new Report.Reading(
                provider,
                group,
                partitions,
                lag(provider, group),
                state.longestWait().compareTo(stalledAfter) >= 0);
    }

    private long lag(String provider, String group) {
        try {
            return requireNonNull(engine.providers().all().get(provider))
                    .lag(group)
                    .orElse(0);
        } catch (RuntimeException e) {
            // The provider itself reports that its broker is down, and the rest of the sample is needed most then.
            return 0;
        }
    }
}
