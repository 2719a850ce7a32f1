package dev.eda.actuator.observe;

import dev.eda.DeliveryContext;
import dev.eda.EventEnvelope;
import dev.eda.deliver.RetrySchedule;
import dev.eda.spi.Monitor;
import dev.eda.workers.EngineClock;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Counts who publishes and handles which type, and remembers the last webhooks. Thread-safe. */
public final class Traffic implements Monitor, WebhookMonitor {

    public static final String WEBHOOK = "webhook:";

    private static final int RECENT_WEBHOOKS = 20;

    public record WebhookOutcome(
            Instant at, String outcome, @Nullable String reason) {}

    /**
     * One provider's deliveries since this instance started.
     *
     * @param recent newest first
     * @param refusals the last of each kind, which a flood of others would push out of the recent ones
     */
    public record Webhooks(
            String provider, Map<String, Long> counts, List<WebhookOutcome> recent, List<WebhookOutcome> refusals) {}

    private record Edge(String actor, Report.Address event) {}

    private static final class Tally {
        final LongAdder count = new LongAdder();
        final LongAdder failed = new LongAdder();
        final LongAdder nanos = new LongAdder();
    }

    private static final class WebhookLog {
        final Map<String, Long> counts = new TreeMap<>();
        final Deque<WebhookOutcome> recent = new ArrayDeque<>();
        final Map<String, WebhookOutcome> refusals = new TreeMap<>();
    }

    private final Supplier<@Nullable String> runningListener;
    private final EngineClock clock;
    private final BoundedNames types = new BoundedNames(300);
    private final BoundedNames destinations = new BoundedNames(200);
    private final Map<Edge, Tally> published = new ConcurrentHashMap<>();
    private final Map<Edge, Tally> handled = new ConcurrentHashMap<>();
    private final Map<String, WebhookLog> webhooks = new TreeMap<>();

    Traffic(Supplier<@Nullable String> runningListener, EngineClock clock) {
        this.runningListener = runningListener;
        this.clock = clock;
    }

    @Override
    public void published(EventEnvelope event) {
        String publisher = runningListener.get();
        if (publisher == null) {
            publisher = event.header("x-webhook-provider")
                    .map(provider -> WEBHOOK + destinations.of(provider))
                    .orElse("");
        }
        tally(published, publisher, event).count.increment();
    }

    @Override
    public void attempted(
            List<EventEnvelope> events, DeliveryContext context, long nanos, @Nullable Throwable failure) {
        boolean isPutOff = failure != null && RetrySchedule.retryAfter(failure) != null;
        for (EventEnvelope event : events) {
            Tally tally = tally(handled, context.listenerId(), event);
            (failure == null ? tally.count : tally.failed).add(isPutOff ? 0 : 1);
            tally.nanos.add(nanos / events.size());
        }
    }

    private Tally tally(Map<Edge, Tally> edges, String actor, EventEnvelope event) {
        Edge edge =
                new Edge(actor, new Report.Address(destinations.of(event.destination()), types.of(event.eventType())));
        Tally known = edges.get(edge);
        return known != null ? known : edges.computeIfAbsent(edge, unused -> new Tally());
    }

    @Override
    public void webhook(String provider, String outcome, @Nullable String reason) {
        WebhookOutcome now = new WebhookOutcome(clock.now(), outcome, reason);
        synchronized (webhooks) {
            WebhookLog log = webhooks.computeIfAbsent(provider, unused -> new WebhookLog());
            log.counts.merge(outcome, 1L, Long::sum);
            log.recent.addFirst(now);
            if (log.recent.size() > RECENT_WEBHOOKS) {
                log.recent.removeLast();
            }
            if (reason != null) {
                log.refusals.put(outcome, now);
            }
        }
    }

    public List<Webhooks> webhooks() {
        synchronized (webhooks) {
            return webhooks.entrySet().stream()
                    .map(entry -> new Webhooks(
                            entry.getKey(),
                            new TreeMap<>(entry.getValue().counts),
                            List.copyOf(entry.getValue().recent),
                            List.copyOf(entry.getValue().refusals.values())))
                    .toList();
        }
    }

    /** The rates since the last call, which was this many seconds ago. */
    List<Report.Rate> takePublished(double seconds) {
        return take(published, seconds);
    }

    List<Report.Rate> takeHandled(double seconds) {
        return take(handled, seconds);
    }

    private static List<Report.Rate> take(Map<Edge, Tally> edges, double seconds) {
        return edges.entrySet().stream()
                .map(edge -> new Report.Rate(
                        edge.getKey().actor(),
                        edge.getKey().event(),
                        edge.getValue().count.sumThenReset() / seconds,
                        edge.getValue().failed.sumThenReset() / seconds,
                        edge.getValue().nanos.sumThenReset() / 1e9 / seconds))
                .toList();
    }
}
