package dev.eda.cqrs.projector;

import static java.util.Objects.requireNonNull;

import dev.eda.Redaction;
import dev.eda.TenantNames;
import dev.eda.actuator.catalog.Readers;
import dev.eda.cqrs.Projectors;
import dev.eda.cqrs.store.CqrsStores;
import dev.eda.cqrs.store.Events;
import dev.eda.cqrs.store.StreamStore;
import dev.eda.operate.Refused;
import dev.eda.spi.Listener;
import dev.eda.spi.Tenants;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Loop;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * Moves one projector through the event store. Every instance runs one: a page commits together with the position, under
 * that position's lock, and an instance that finds the position moved drops its page. A failure is tried again for ever.
 *
 * <p>A transaction has one tenant, so a page with several commits tenant by tenant. Each but the last records how far its
 * tenant has come, and the last moves the position. A tenant's own database has a store, and so a tracker, of its own.
 */
final class Tracker implements Loop.Job {

    private static final Duration FASTEST_POLL = Duration.ofMillis(10);
    private static final Duration SLOWEST_POLL = Duration.ofMillis(500);

    /** The position of a projector that starts again, until its reset handler has run in each tenant. */
    private static final long RESETTING = -1;

    /** With tenants, the generation counts the resets. What has been recorded under an earlier one is void. */
    record Checkpoint(int version, long position, long generation) {

        static final Checkpoint NONE = new Checkpoint(0, 0, 0);

        static Checkpoint parse(String text) {
            String[] parts = text.split(" ", 3);
            return new Checkpoint(
                    Integer.parseInt(parts[0]),
                    Long.parseLong(parts[1]),
                    parts.length < 3 ? 0 : Long.parseLong(parts[2]));
        }

        Checkpoint at(long other) {
            return new Checkpoint(version, other, generation);
        }

        String text() {
            return version + " " + position + (generation == 0 ? "" : " " + generation);
        }
    }

    /** The last failure of a listener. It counts until the position has passed the end of its page. */
    private record Stop(Readers.Stuck stuck, String event, long pageEnd) {}

    final Projection projection;
    final Loop loop;

    private final Events events;
    private final CqrsStores stores;
    private final Tenants tenants;

    /** The tenant whose own database it reads, or null for the shared one. */
    private final @Nullable String owner;

    private final String kind;
    private final PageReader pages;
    private final EngineClock clock;
    private volatile @Nullable Stop stop;

    // Only the loop's thread touches these.
    private Duration poll = FASTEST_POLL;

    // The events of the page that failed last go one by one, so that those before the failing one are committed.
    private long failedAfter;
    private long failedUpTo;

    Tracker(Projection projection, Events events, @Nullable String owner, String group, Workers workers) {
        this.projection = projection;
        this.events = events;
        this.clock = workers.clock();
        this.stores = events.storesOf(owner);
        this.tenants = events.tenants();
        this.owner = owner;
        this.kind = TenantNames.prefixed(owner, "projector\0" + group);
        this.pages = new PageReader(stores.streamStore(), this::decode, workers.executor("eda-projector-reader-"));
        this.loop = workers.loopKeepingJvmAlive("eda-projector-" + projection.name, this);
    }

    /** Resets it if it is new, or of a new version. */
    void prepare() {
        locked(checkpoint -> {
            if (checkpoint.isEmpty() || checkpoint.get().version() < projection.version) {
                startOver(checkpoint.isEmpty(), generationAfter(checkpoint));
            }
        });
    }

    /** In a tenant's own database: resets it if the shared store's tracker has been reset since. */
    void follow(Checkpoint shared) {
        if (shared.version() == projection.version && precedes(checkpoint(), shared)) {
            locked(checkpoint -> {
                if (precedes(checkpoint.orElse(Checkpoint.NONE), shared)) {
                    startOver(checkpoint.isEmpty(), shared.generation());
                }
            });
        }
    }

    static boolean precedes(Checkpoint own, Checkpoint shared) {
        return own.generation() < shared.generation()
                || (own.generation() == shared.generation() && own.version() < shared.version());
    }

    void reset() {
        locked(checkpoint -> startOver(false, generationAfter(checkpoint)));
        loop.wakeUp();
    }

    private long generationAfter(Optional<Checkpoint> checkpoint) {
        long last = checkpoint.orElse(Checkpoint.NONE).generation();
        return last > 0 || tenants.isDeclared() ? last + 1 : 0;
    }

    /** A checkpoint that doesn't exist yet has no row to lock, so a named lock is taken too. */
    private void locked(Consumer<Optional<Checkpoint>> action) {
        stores.locked(
                () -> {
                    stores.streamStore().lock(kind + "\0" + projection.name);
                    return lockCheckpoint();
                },
                checkpoint -> {
                    action.accept(checkpoint);
                    return true;
                });
    }

    private Optional<Checkpoint> lockCheckpoint() {
        return stores.documents().lock(kind, projection.name).map(Checkpoint::parse);
    }

    private void startOver(boolean isNew, long generation) {
        if (projection.reset != null) {
            projection.reset.run();
        } else if (!isNew) {
            throw new Refused("The projector '" + projection.name
                    + "' would get every event a second time. Give it a @ResetHandler that empties its read model.");
        }
        boolean hasTenants = tenants.isDeclared() && owner == null && projection.reset != null;
        save(new Checkpoint(projection.version, hasTenants ? RESETTING : 0, generation));
    }

    /** No event is applied before all tenants are through, so a handler may also empty what they share. */
    private void resetTenants(Checkpoint expected) {
        Runnable reset = projection.reset;
        if (reset == null
                || stores.streamStore()
                        .tenants()
                        .filter(this::reads)
                        .allMatch(tenant -> ifAt(expected, tenant, reset))) {
            ifAt(expected, owner, () -> save(expected.at(0)));
        }
    }

    /** Several tenants may have the same database for their own. */
    private boolean reads(@Nullable String tenant) {
        return owner == null ? !events.hasOwnStores(tenant) : owner.equals(tenant);
    }

    /** Runs the work in a transaction of that tenant, or returns false if the checkpoint has moved. */
    private boolean ifAt(Checkpoint expected, @Nullable String tenant, Runnable work) {
        loop.progressed();
        return tenants.within(
                tenant,
                () -> stores.transaction(() -> {
                    boolean mine = lockCheckpoint().equals(Optional.of(expected));
                    if (mine) {
                        work.run();
                    }
                    return mine;
                }));
    }

    private void save(Checkpoint checkpoint) {
        stores.documents().put(kind, projection.name, checkpoint.text());
    }

    Checkpoint checkpoint() {
        // The thread's tenant chooses the database.
        Supplier<Checkpoint> read = () -> stores.documents()
                .read(kind, projection.name)
                .map(Checkpoint::parse)
                .orElse(Checkpoint.NONE);
        return Objects.equals(events.ownerOfStores(), owner) ? read.get() : tenants.within(owner, read);
    }

    @Override
    public Duration round() {
        Checkpoint checkpoint = checkpoint();
        if (checkpoint.version() != projection.version) {
            return SLOWEST_POLL;
        }
        if (checkpoint.position() == RESETTING) {
            resetTenants(checkpoint);
            return Duration.ZERO;
        }
        long from = checkpoint.position();
        PageReader.Batch batch = goesOneByOne(from) ? pages.oneAfter(from) : pages.pageAfter(from);
        StreamStore.Page page = batch.page().join();
        if (page.position() == page.after()) {
            poll = Collections.min(List.of(poll.multipliedBy(2), SLOWEST_POLL));
            return poll;
        }
        poll = FASTEST_POLL;
        commit(checkpoint, page, batch.events().join());
        if (!PageReader.isLong(page) && !goesOneByOne(from)) {
            // A transaction for each new event would take the processor from the commands.
            loop.pause(FASTEST_POLL);
        }
        return Duration.ZERO;
    }

    private List<Projection.Routed> decode(StreamStore.Page page) {
        return projection.route(
                page.rows().stream().filter(row -> reads(row.tenant())).toList(), events);
    }

    /** Without a database they always do, since nothing would roll back a read model that is on the heap. */
    private boolean goesOneByOne(long position) {
        return stores.isInMemory() || (position >= failedAfter && position < failedUpTo);
    }

    private void commit(Checkpoint expected, StreamStore.Page page, List<Projection.Routed> routed) {
        try {
            if (tenants.isDeclared() && owner == null && !routed.isEmpty()) {
                commitByTenant(expected, page.position(), routed);
            } else {
                ifAt(expected, owner, () -> {
                    projection.apply(routed, loop::progressed);
                    save(expected.at(page.position()));
                });
            }
        } catch (RuntimeException e) {
            failedAfter = page.after();
            failedUpTo = page.position();
            if (e instanceof Projection.Failure failure) {
                stopAt(failure, page.position());
            }
            throw e;
        }
        stop = null;
    }

    private void stopAt(Projection.Failure failure, long pageEnd) {
        Stop last = stop;
        Throwable cause = requireNonNull(failure.getCause());
        Instant since = last != null && last.event().equals(failure.event)
                ? last.stuck().since()
                : clock.now();
        stop = new Stop(
                new Readers.Stuck(
                        "It fails at the " + failure.event + " with "
                                + cause.getClass().getName() + ".",
                        since,
                        Redaction.messageOf(cause)),
                failure.event,
                pageEnd);
    }

    private void commitByTenant(Checkpoint expected, long end, List<Projection.Routed> routed) {
        Map<@Nullable String, List<Projection.Routed>> byTenant = new LinkedHashMap<>();
        routed.forEach(each -> byTenant.computeIfAbsent(each.event().envelope().tenant(), unused -> new ArrayList<>())
                .add(each));
        int left = byTenant.size();
        for (Map.Entry<@Nullable String, List<Projection.Routed>> part : byTenant.entrySet()) {
            String tenant = part.getKey();
            boolean isLast = --left == 0;
            Assert.state(
                    reads(tenant),
                    () -> "The shared event store has an event of tenant " + tenant
                            + " from before that had a database of its own, so it can't be projected exactly once");
            if (!ifAt(expected, tenant, () -> applyPart(expected.at(end), tenant, part.getValue(), isLast))) {
                return;
            }
        }
    }

    private void applyPart(Checkpoint next, @Nullable String tenant, List<Projection.Routed> part, boolean isLast) {
        String ofTenant = TenantNames.prefixed(tenant, "part of " + kind);
        long done = stores.documents()
                .read(ofTenant, projection.name)
                .map(Checkpoint::parse)
                .filter(recorded -> recorded.generation() == next.generation())
                .map(Checkpoint::position)
                .orElse(Long.MIN_VALUE);
        projection.apply(part.stream().filter(each -> each.position() > done).toList(), loop::progressed);
        if (isLast) {
            save(next);
        } else if (next.position() > done) {
            stores.documents().put(ofTenant, projection.name, next.text());
        }
    }

    Projectors.Status status() {
        Checkpoint checkpoint = checkpoint();
        Readers.Stuck stuck = stuck(checkpoint);
        return new Projectors.Status(
                projection.name,
                projection.version,
                Math.max(0, checkpoint.position()),
                stores.streamStore().lastPosition(),
                stuck == null ? null : stuck.text());
    }

    private Readers.@Nullable Stuck stuck(Checkpoint checkpoint) {
        Stop last = stop;
        if (checkpoint.version() > projection.version) {
            return new Readers.Stuck(
                    "Version " + checkpoint.version() + " has taken over. Deploy that, or reset the projector.",
                    null,
                    null);
        }
        return last != null && checkpoint.position() < last.pageEnd()
                ? last.stuck()
                : loop.problem()
                        .map(problem -> new Readers.Stuck(problem.text(), null, null))
                        .orElse(null);
    }

    Readers.Reader reader() {
        return new Readers.Reader(
                Readers.Kind.PROJECTOR,
                projection.name,
                projection.listeners.stream()
                        .flatMap(listener -> listener.selectors().stream())
                        .toList(),
                projection.listeners.stream().map(Listener::id).collect(Collectors.toSet()),
                () -> {
                    Checkpoint checkpoint = checkpoint();
                    return new Readers.Progress(
                            Math.max(0, stores.streamStore().lastPosition() - checkpoint.position()),
                            stuck(checkpoint));
                });
    }
}
