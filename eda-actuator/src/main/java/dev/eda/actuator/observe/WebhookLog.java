package dev.eda.actuator.observe;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How each provider's deliveries have been answered since the start. Thread-safe. */
public final class WebhookLog {

    private static final int RECENT = 20;

    public record Delivery(
            Instant at, String outcome, @Nullable String reason) {}

    /** The deliveries that were refused for one reason, and the time of the last. */
    public record Refusals(String outcome, String reason, long count, Instant at) {

        Refusals plus(Refusals other) {
            return new Refusals(outcome, reason, count + other.count, Collections.max(List.of(at, other.at)));
        }
    }

    /** One provider's. The recent ones are the newest first. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Deliveries(
            String provider, Map<String, Long> counts, List<Delivery> recent, List<Refusals> refusals) {

        /** With those of another instance. */
        public Deliveries plus(Deliveries other) {
            Map<String, Long> sums = new TreeMap<>(counts);
            other.counts.forEach((outcome, count) -> sums.merge(outcome, count, Long::sum));
            return new Deliveries(
                    provider,
                    sums,
                    Stream.concat(recent.stream(), other.recent.stream())
                            .sorted(Comparator.comparing(Delivery::at).reversed())
                            .limit(RECENT)
                            .toList(),
                    List.copyOf(Stream.concat(refusals.stream(), other.refusals.stream())
                            .collect(Collectors.toMap(
                                    each -> each.outcome() + each.reason(), each -> each, Refusals::plus, TreeMap::new))
                            .values()));
        }
    }

    private static final class Tally {
        final Map<String, Long> counts = new TreeMap<>();
        final Deque<Delivery> recent = new ArrayDeque<>();
        final Map<String, Refusals> refusals = new TreeMap<>();
        final BoundedNames reasons = new BoundedNames(40);
    }

    private final Map<String, Tally> byProvider = new TreeMap<>();

    synchronized void add(String provider, Delivery delivery) {
        Tally tally = byProvider.computeIfAbsent(provider, unused -> new Tally());
        tally.counts.merge(delivery.outcome(), 1L, Long::sum);
        tally.recent.addFirst(delivery);
        if (tally.recent.size() > RECENT) {
            tally.recent.removeLast();
        }
        if (delivery.reason() != null) {
            String reason = tally.reasons.of(delivery.reason());
            tally.refusals.merge(
                    delivery.outcome() + reason,
                    new Refusals(delivery.outcome(), reason, 1, delivery.at()),
                    Refusals::plus);
        }
    }

    public synchronized List<Deliveries> all() {
        return byProvider.entrySet().stream()
                .map(each -> new Deliveries(
                        each.getKey(),
                        new TreeMap<>(each.getValue().counts),
                        List.copyOf(each.getValue().recent),
                        List.copyOf(each.getValue().refusals.values())))
                .toList();
    }
}
