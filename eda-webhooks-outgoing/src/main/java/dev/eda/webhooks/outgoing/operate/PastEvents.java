package dev.eda.webhooks.outgoing.operate;

import dev.eda.deliver.DecodedEvent;
import dev.eda.engine.ModuleContext;
import dev.eda.spi.KnownEvents;
import dev.eda.spi.ReservedDestinations;
import dev.eda.transport.History;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import dev.eda.webhooks.outgoing.endpoint.Endpoint;
import dev.eda.webhooks.outgoing.send.FanOut;
import dev.eda.workers.Stopwatch;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.springframework.util.Assert;

/** Reads the providers' history for one endpoint. */
public record PastEvents(ModuleContext engine, FanOut fanOut, Supplier<List<KnownEvents>> known) {
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(30);

    long send(Endpoint endpoint, Instant from, Instant until) {
        Set<String> destinations = new TreeSet<>();
        known.get().stream()
                .filter(events -> events.types() == null
                        || fanOut.types().patterns().stream().anyMatch(events.types()::overlaps))
                .forEach(events -> destinations.add(events.destination()));
        Optional.ofNullable(engine.storage())
                .ifPresent(storage -> destinations.addAll(storage.maintenance().destinations()));
        destinations.removeIf(ReservedDestinations::contains);
        Map<History, Set<String>> byHistory = new LinkedHashMap<>();
        for (String destination : destinations) {
            engine.providerOf(destination)
                    .flatMap(provider -> provider.transport().history())
                    .ifPresent(history -> byHistory
                            .computeIfAbsent(history, unused -> new HashSet<>())
                            .add(destination));
        }
        Assert.state(
                destinations.isEmpty() || !byHistory.isEmpty(),
                "Past events can't be sent, since the provider keeps none");
        Predicate<Received> wanted = event -> endpoint.belongsTo(event.message().tenant())
                && fanOut.wants(endpoint, event.message().eventType())
                && !event.arrivedAt().isBefore(from)
                && event.arrivedAt().isBefore(until);
        return engine.tenants()
                .within(
                        endpoint.stored().tenant(),
                        () -> byHistory.entrySet().stream()
                                .mapToLong(each -> read(each.getKey(), each.getValue(), endpoint, wanted))
                                .sum());
    }

    private long read(History history, Set<String> destinations, Endpoint endpoint, Predicate<Received> wanted) {
        Map<Partition, History.Span> spans = history.spans(destinations);
        Map<Partition, Long> positions = new HashMap<>();
        spans.forEach((partition, span) -> positions.put(partition, span.lostUpTo()));
        FanOut.Batch batch = fanOut.newBatch();
        Stopwatch silence = engine.workers().stopwatch();
        long count = 0;
        try (History.Tail tail = history.open(destinations, Map.copyOf(positions))) {
            while (spans.entrySet().stream()
                    .anyMatch(span -> positions.getOrDefault(span.getKey(), History.START)
                            < span.getValue().end())) {
                for (Received received : tail.poll(Duration.ofMillis(100))) {
                    if (wanted.test(received)) {
                        DecodedEvent event = engine.reader()
                                .read(received, received.message().eventType(), received.arrivedAt());
                        count += batch.add(event.readable().envelope(), List.of(endpoint)) ? 1 : 0;
                    }
                }
                if (!positions.entrySet().containsAll(tail.positions().entrySet())) {
                    positions.putAll(tail.positions());
                    silence.restart();
                }
                Assert.state(!silence.hasReached(LONGEST_SILENCE), "The provider doesn't hand over its past events");
            }
        }
        batch.flush();
        return count;
    }
}
