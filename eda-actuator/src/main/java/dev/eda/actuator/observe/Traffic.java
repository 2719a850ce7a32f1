package dev.eda.actuator.observe;

import dev.eda.DeliveryContext;
import dev.eda.EventEnvelope;
import dev.eda.deliver.RetrySchedule;
import dev.eda.spi.Monitor;
import dev.eda.workers.EngineClock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Counts who publishes and handles which type, and remembers the last webhooks. Thread-safe. */
public final class Traffic implements Monitor, WebhookMonitor {

    public static final String WEBHOOK = "webhook:";

    private record Edge(String actor, Report.Address event) {}

    private static final class Tally {
        final LongAdder count = new LongAdder();
        final LongAdder failed = new LongAdder();
        final LongAdder nanos = new LongAdder();
    }

    private final Supplier<@Nullable String> runningListener;
    private final EngineClock clock;
    private final BoundedNames types = new BoundedNames(300);
    private final BoundedNames destinations = new BoundedNames(200);
    private final Map<Edge, Tally> published = new ConcurrentHashMap<>();
    private final Map<Edge, Tally> handled = new ConcurrentHashMap<>();
    private final WebhookLog webhooks = new WebhookLog();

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
        webhooks.add(provider, new WebhookLog.Delivery(clock.now(), outcome, reason));
    }

    public WebhookLog webhooks() {
        return webhooks;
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
