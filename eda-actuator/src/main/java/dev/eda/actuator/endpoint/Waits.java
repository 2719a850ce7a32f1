package dev.eda.actuator.endpoint;

import static java.util.Objects.requireNonNullElse;

import dev.eda.actuator.observe.Report;
import dev.eda.actuator.observe.Sample;
import dev.eda.engine.Engine;
import dev.eda.spi.FlowControl;
import dev.eda.store.ListenerBacklog;
import dev.eda.store.ParkedSearch;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says why parked events wait, from their rows and from what is known of their listeners. */
record Waits(Engine engine, Sample sample) {

    /**
     * Why one event waits.
     *
     * @param reason one word
     * @param text what it waits for
     * @param deadLetter the id of the one that holds up its key
     */
    record Why(
            String reason,
            String text,
            @Nullable Instant until,
            @Nullable String deadLetter) {

        Why(String reason, String text) {
            this(reason, text, null, null);
        }
    }

    Why of(ParkedSearch.Row row) {
        boolean isOwn = engine.consumers().groups().contains(row.group());
        Instant due = row.dueAt();
        List<Report.ListenerInfo> known = sample.reports().stream()
                .flatMap(report -> report.listeners().stream())
                .filter(listener ->
                        listener.id().equals(row.listenerId()) && row.group().equals(listener.group()))
                .toList();
        if (sample.orphans().stream()
                .anyMatch(orphan ->
                        orphan.group().equals(row.group()) && orphan.listener().equals(row.listenerId()))) {
            return new Why("missing", "its listener, which no running instance has");
        }
        if (row.deadLetterAhead() != null) {
            return new Why(
                    "key",
                    "a dead letter of its key",
                    null,
                    isOwn ? row.deadLetterAhead().toString() : null);
        }
        if (isOwn
                ? engine.consumers().paused().contains(row.listenerId())
                : known.stream().anyMatch(Report.ListenerInfo::paused)) {
            return new Why("paused", "its listener to be resumed");
        }
        if (known.stream().anyMatch(Report.ListenerInfo::tripped)) {
            return new Why("breaker", "its listener's circuit breaker to close");
        }
        String tenant = row.received().message().tenant();
        if (tenant != null && sample.trippedTenants(row.listenerId()).contains(tenant)) {
            return new Why("breaker", "its tenant's circuit breaker to close");
        }
        if (due == null) {
            return new Why("key", "an earlier event of its key");
        }
        Instant until = due.isAfter(engine.workers().clock().now()) ? due : null;
        String exception = row.exceptionClass();
        if (exception != null && (row.attempts() > 0 || until != null)) {
            return new Why(
                    "retry",
                    requireNonNullElse(ListenerBacklog.causeAfter(exception), "its next attempt")
                            .replace(exception, Views.simpleName(exception)),
                    until,
                    null);
        }
        return asConfigured(isOwn ? flowOf(row.listenerId()) : FlowControl.DEFAULTS, until);
    }

    private static Why asConfigured(FlowControl flow, @Nullable Instant until) {
        if (until != null && flow.debounce() != null) {
            return new Why("debounce", "its key to be quiet", until, null);
        }
        if (flow.rate() != null || flow.tenantRate() != null) {
            return new Why("rate", "its turn in the " + (flow.rate() != null ? "listener's" : "tenant's") + " rate");
        }
        return until == null
                ? new Why("turn", ListenerBacklog.ITS_TURN)
                : new Why("attempt", "an attempt that is running, its own or an earlier listener's");
    }

    private FlowControl flowOf(String listenerId) {
        return engine.listeners().listeners().stream()
                .filter(listener -> listener.isNamed(listenerId))
                .findFirst()
                .map(listener -> listener.options().flow())
                .orElse(FlowControl.DEFAULTS);
    }
}
