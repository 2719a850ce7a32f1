package dev.eda.actuator.observe;

import dev.eda.DeadLetterEntry;
import dev.eda.DeliveryContext;
import dev.eda.EventEnvelope;
import dev.eda.deliver.RetrySchedule;
import dev.eda.spi.Monitor;
import dev.eda.workers.EngineClock;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code eda.*} meters. Gauges show the last sample, so that a scrape asks no database or broker. */
final class EdaMeters implements Monitor, WebhookMonitor, Sampler.Watcher {

    private record OfListener(
            Counter handled,
            Counter failed,
            Counter retried,
            Counter deadLettered,
            Counter duplicates,
            Timer handling,
            Timer delay) {}

    private final MeterRegistry registry;
    private final EngineClock clock;
    private final BoundedNames destinations = new BoundedNames(200);
    private final BoundedNames listenerIds = new BoundedNames(2_000);
    private final Map<String, Counter> published = new ConcurrentHashMap<>();
    private final Map<String, OfListener> listeners = new ConcurrentHashMap<>();
    private final Map<List<String>, Counter> webhooks = new ConcurrentHashMap<>();
    private final MultiGauge outboxDepth;
    private final MultiGauge outboxAge;
    private final MultiGauge lag;
    private final MultiGauge parked;
    private final MultiGauge listenerLag;
    private final MultiGauge listenerAge;
    private volatile Sample sample = Sample.NONE;
    private volatile Map<String, Report.ListenerInfo> sampledListeners = Map.of();

    EdaMeters(MeterRegistry registry, EngineClock clock) {
        this.registry = registry;
        this.clock = clock;
        this.outboxDepth = MultiGauge.builder("eda.outbox.depth")
                .description("Committed events that haven't been sent")
                .register(registry);
        this.outboxAge = MultiGauge.builder("eda.outbox.age")
                .description("How long the oldest of them has waited")
                .baseUnit("seconds")
                .register(registry);
        this.lag = MultiGauge.builder("eda.lag")
                .description("Events that a group has yet to finish")
                .register(registry);
        this.listenerLag = MultiGauge.builder("eda.listener.lag")
                .description("Events that have been fetched or parked for a listener, and that it has yet to finish")
                .register(registry);
        this.listenerAge = MultiGauge.builder("eda.listener.age")
                .description("How long the oldest of them has waited")
                .baseUnit("seconds")
                .register(registry);
        this.parked = MultiGauge.builder("eda.parked")
                .description("Events that wait for a listener, or that it has given up on")
                .register(registry);
    }

    @Override
    public void published(EventEnvelope event) {
        published
                .computeIfAbsent(
                        destinations.of(event.destination()),
                        name -> counter("eda.published", "Events committed or accepted", "destination", name))
                .increment();
    }

    @Override
    public void attempted(
            List<EventEnvelope> events, DeliveryContext context, long nanos, @Nullable Throwable failure) {
        OfListener meters = of(context.listenerId());
        meters.handling().record(nanos, TimeUnit.NANOSECONDS);
        if (failure != null && RetrySchedule.retryAfter(failure) == null) {
            meters.failed().increment();
        }
        if (context.attempt() > 1) {
            meters.retried().increment();
        }
        if (failure == null) {
            meters.handled().increment(events.size());
            long now = clock.now().toEpochMilli();
            events.forEach(event ->
                    meters.delay().record(Math.max(0, now - event.timestamp().toEpochMilli()), TimeUnit.MILLISECONDS));
        }
    }

    @Override
    public void deadLettered(DeadLetterEntry entry) {
        of(entry.listenerId()).deadLettered().increment();
    }

    @Override
    public void duplicate(String listenerId) {
        of(listenerId).duplicates().increment();
    }

    @Override
    public void webhook(String provider, String outcome, @Nullable String reason) {
        webhooks.computeIfAbsent(
                        List.of(provider, outcome),
                        unused ->
                                counter("eda.webhooks", "Webhook deliveries", "provider", provider, "outcome", outcome))
                .increment();
    }

    /** All of a listener's meters appear together, so that an alert sees the first failure as a rise from 0. */
    private OfListener of(String listenerId) {
        return listeners.computeIfAbsent(
                listenerIds.of(listenerId),
                id -> new OfListener(
                        counter("eda.handled", "Events that a listener has handled", "listener", id),
                        counter("eda.failed", "Attempts that failed", "listener", id),
                        counter("eda.retried", "Attempts after the first", "listener", id),
                        counter("eda.dead.lettered", "Events that a listener has given up on", "listener", id),
                        counter("eda.duplicates", "Events skipped for their receipts", "listener", id),
                        Timer.builder("eda.handling")
                                .description("How long an attempt takes")
                                .tag("listener", id)
                                .register(registry),
                        Timer.builder("eda.delay")
                                .description("From an event's timestamp until it is handled")
                                .tag("listener", id)
                                .register(registry)));
    }

    private Counter counter(String name, String description, String... tags) {
        return Counter.builder(name).description(description).tags(tags).register(registry);
    }

    @Override
    public void sampled(Sample latest) {
        sample = latest;
        latest.own().ifPresent(report -> report.listeners().forEach(listener -> of(listener.id())));
        sampledListeners = latest.listeners().stream().collect(Collectors.toMap(Report.ListenerInfo::id, info -> info));
        listenerLag.register(ofListeners(Report.ListenerInfo::lag));
        listenerAge.register(ofListeners(Report.ListenerInfo::ageSeconds));
        Set<String> providers = latest.outboxes().keySet();
        outboxDepth.register(providers.stream()
                .map(name ->
                        row(Tags.of("provider", name), now -> now.outbox(name).depth()))
                .toList());
        outboxAge.register(providers.stream()
                .map(name -> row(
                        Tags.of("provider", name), now -> now.outbox(name).age().toMillis() / 1000.0))
                .toList());
        lag.register(latest.groups().stream()
                .map(group -> ofGroup(group.name(), Tags.empty(), Sample.Group::lag))
                .toList());
        parked.register(latest.groups().stream()
                .filter(Sample.Group::own)
                .flatMap(group -> Stream.of(
                        ofGroup(group.name(), Tags.of("state", "waiting"), Sample.Group::waiting),
                        ofGroup(group.name(), Tags.of("state", "dead"), Sample.Group::dead)))
                .toList());
    }

    private List<MultiGauge.Row<EdaMeters>> ofListeners(ToDoubleFunction<Report.ListenerInfo> value) {
        return sampledListeners.keySet().stream()
                .filter(id -> listenerIds.of(id).equals(id))
                .map(id -> row(
                        Tags.of("listener", id),
                        now -> Stream.ofNullable(sampledListeners.get(id))
                                .mapToDouble(value)
                                .sum()))
                .toList();
    }

    private MultiGauge.Row<EdaMeters> ofGroup(String name, Tags tags, ToDoubleFunction<Sample.Group> value) {
        return row(
                tags.and("group", name),
                now -> now.groups().stream()
                        .filter(group -> group.name().equals(name))
                        .mapToDouble(value)
                        .sum());
    }

    private MultiGauge.Row<EdaMeters> row(Tags tags, ToDoubleFunction<Sample> value) {
        return MultiGauge.Row.of(tags, this, meters -> value.applyAsDouble(meters.sample));
    }
}
