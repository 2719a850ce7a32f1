package dev.eda.publish;

import static java.util.Objects.requireNonNull;

import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.EventScheduler;
import dev.eda.Names;
import dev.eda.TenantNames;
import dev.eda.spi.Cron;
import dev.eda.spi.Outgoing;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.Tenants;
import dev.eda.spi.Timers;
import dev.eda.transport.Message;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Takes timers to the providers that keep them. */
public final class TimerScheduler implements EventScheduler {

    /** Later times would overflow sums, and mean "never" just as well. */
    private static final Instant LATEST = Instant.parse("9999-12-31T00:00:00Z");

    private final Publisher publisher;
    private final Tenants tenants;
    private final Function<@Nullable String, List<PublishTarget>> targetsOf;
    private final Function<Message, EventEnvelope> read;

    /** The first function gives every provider's target, as a tenant sees them. */
    public TimerScheduler(
            Publisher publisher,
            Tenants tenants,
            Function<@Nullable String, List<PublishTarget>> targetsOf,
            Function<Message, EventEnvelope> read) {
        this.publisher = publisher;
        this.tenants = tenants;
        this.targetsOf = targetsOf;
        this.read = read;
    }

    @Override
    public void schedule(String id, Instant at, Object event) {
        Assert.notNull(at, "The time must not be null");
        Instant bounded = at.isAfter(LATEST) ? LATEST : at.isBefore(Instant.EPOCH) ? Instant.EPOCH : at;
        set(qualified(id), null, now -> bounded, event);
    }

    @Override
    public void schedule(String id, String expression, ZoneId zone, Object event) {
        setCron(qualified(id), Cron.of(expression, zone), event);
    }

    /** Sets a cron timer again that has been listed and then cancelled. */
    public void restart(Timers.Waiting timer) {
        String stored = requireNonNull(timer.id());
        try (Tenants.Scope entered = tenants.enter(TenantNames.tenantOf(stored))) {
            setCron(stored, requireNonNull(timer.cron()), timer.event());
        }
    }

    private void setCron(String stored, Cron cron, Object event) {
        set(
                stored,
                cron,
                now -> {
                    Instant first = cron.next(now);
                    if (first == null) {
                        throw new IllegalArgumentException(
                                "The cron expression '" + cron.expression() + "' has no time in the future");
                    }
                    return first;
                },
                event);
    }

    private void set(String stored, @Nullable Cron cron, UnaryOperator<Instant> dueAfter, Object event) {
        EventEnvelope given = publisher.envelopeOf(event);
        Instant dueAt = dueAfter.apply(publisher
                .targetOf(given.destination())
                .timers()
                .map(Timers::now)
                .orElse(Instant.EPOCH));
        Outgoing prepared = publisher.prepare(given.toBuilder().deliverAt(dueAt).build());
        PublishTarget target = publisher.targetOf(prepared.envelope().destination());
        Timers timers = target.timers()
                .orElseThrow(
                        () -> new EventPublishException("A timer for " + given + " needs a DataSource to wait in"));
        publisher.changeTimer(transaction -> timers.set(stored, dueAt, cron, prepared, transaction));
        // The timer that it replaces may have been for another provider. Those with a database share their ids.
        for (PublishTarget other : targetsOf.apply(tenants.current())) {
            if (!other.equals(target)
                    && !(other instanceof PublishTarget.InStorage && target instanceof PublishTarget.InStorage)) {
                cancel(stored, other);
            }
        }
    }

    @Override
    public boolean cancel(String id) {
        return cancelStored(qualified(id));
    }

    /** The same for an id as it is listed, which has its tenant in it. */
    public boolean cancelStored(String stored) {
        String tenant = TenantNames.tenantOf(stored);
        return tenants.within(
                tenant, () -> targetsOf.apply(tenant).stream().anyMatch(target -> cancel(stored, target)));
    }

    private boolean cancel(String stored, PublishTarget target) {
        return target.timers()
                .filter(timers -> publisher.changeTimer(transaction -> timers.cancel(stored, transaction)))
                .isPresent();
    }

    private String qualified(String id) {
        return tenants.qualify(Names.check("timer id", id));
    }

    /**
     * The timers and delayed events after this position, soonest first. Only an empty page is the last.
     *
     * @param tenant null for all but those that have a database of their own
     */
    public List<Timers.Waiting> waiting(@Nullable String tenant, Timers.Position after, int max) {
        List<List<Timers.Waiting>> pages = targetsOf.apply(tenant).stream()
                .flatMap(target -> target.timers().stream())
                .map(timers -> timers.list(tenant, after, max, read))
                .filter(page -> !page.isEmpty())
                .toList();
        // Beyond the end of one provider's page, that provider may have more that come first.
        Optional<Timers.Position> end =
                pages.stream().map(page -> page.get(page.size() - 1).position()).min(Comparator.naturalOrder());
        return pages.stream()
                .flatMap(List::stream)
                .filter(each -> each.position().compareTo(end.orElseThrow()) <= 0)
                .sorted(Comparator.comparing(Timers.Waiting::position))
                .limit(max)
                .toList();
    }
}
