package dev.eda.cqrs.projector;

import dev.eda.cqrs.Projectors;
import dev.eda.cqrs.store.Events;
import dev.eda.engine.ModuleContext;
import dev.eda.workers.Loop;
import dev.eda.workers.PooledJob;
import dev.eda.workers.Problem;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.springframework.util.function.SingletonSupplier;

/**
 * Runs the projectors in the tenants' own databases. One loop gives them rounds on pooled threads, so that an idle tenant
 * holds neither a thread nor a connection, and one that is down holds up no other. Thread-safe.
 */
final class TenantTrackers {

    private static final Duration LOOK_EVERY = Duration.ofSeconds(1);
    private static final Duration STUCK_AFTER = Duration.ofSeconds(50);

    private static final int MAX_PROBLEMS = 20;

    private final ModuleContext engine;
    private final Events events;
    private final Collection<Tracker> shared;
    private final Loop loop;
    private final Map<String, List<Rounds>> byTenant = new ConcurrentHashMap<>();

    /** The trackers of the shared store are all there by the start. */
    TenantTrackers(ModuleContext engine, Events events, Collection<Tracker> shared) {
        this.engine = engine;
        this.events = events;
        this.shared = shared;
        this.loop = engine.workers().loop("eda-tenant-projectors", this::round);
    }

    void start() {
        if (engine.tenants().isDeclared()
                && !shared.isEmpty()
                && !events.sharedStores().isInMemory()) {
            loop.start();
        }
    }

    void stop(Duration timeout) {
        loop.stop(timeout);
        engine.workers()
                .waitUntil(
                        () -> all().noneMatch(rounds ->
                                rounds.job.isRunning() && rounds.job.failure().isEmpty()),
                        timeout);
    }

    Rounds of(String tenant, Tracker ofShared) {
        return of(tenant, Duration.ZERO).stream()
                .filter(rounds -> rounds.shared.equals(ofShared))
                .findFirst()
                .orElseThrow();
    }

    private List<Rounds> of(String tenant, Duration firstLook) {
        return byTenant.computeIfAbsent(
                tenant,
                unused -> shared.stream()
                        .map(tracker -> new Rounds(tenant, tracker, firstLook))
                        .toList());
    }

    private Stream<Rounds> all() {
        return byTenant.values().stream().flatMap(List::stream);
    }

    void wakeUp(String tenant) {
        if (loop.isRunning()) {
            of(tenant, Duration.ZERO).forEach(rounds -> rounds.job.wakeUp());
        }
    }

    /** Has each tenant find out soon that the projector has been reset. */
    void lookAgain(Tracker ofShared) {
        Duration wait = Duration.ZERO;
        for (Rounds rounds : all().filter(each -> each.shared.equals(ofShared)).toList()) {
            wait = wait.plus(PooledJob.SPACING);
            rounds.job.lookWithin(wait);
        }
        loop.wakeUp();
    }

    private Duration round() {
        byTenant.keySet().removeIf(tenant -> !engine.tenants().hasOwnDatabase(tenant));
        Duration firstLook = Duration.ZERO;
        Duration wait = LOOK_EVERY;
        for (String tenant : List.copyOf(engine.tenants().withOwnDatabase())) {
            firstLook = byTenant.containsKey(tenant) ? firstLook : firstLook.plus(PooledJob.SPACING);
            for (Rounds rounds : of(tenant, firstLook)) {
                wait = Collections.min(
                        List.of(wait, rounds.job.startIfDue(engine.workers().executor("eda-tenant-projector-"))));
            }
        }
        return wait;
    }

    /** A tenant that is in trouble can't be waited for. */
    boolean isBusy() {
        return loop.isRunning()
                && List.copyOf(engine.tenants().withOwnDatabase()).stream()
                        .flatMap(tenant -> of(tenant, Duration.ZERO).stream())
                        .filter(rounds -> rounds.job.failure().isEmpty())
                        .anyMatch(Rounds::isBusy);
    }

    /** They are warnings, since the application goes on serving its other tenants. */
    List<Problem> problems() {
        return all().flatMap(rounds -> rounds.problem().stream())
                .sorted()
                .limit(MAX_PROBLEMS)
                .map(Problem::warning)
                .toList();
    }

    /** One projector in one tenant's database. */
    final class Rounds {

        private final String tenant;
        private final Tracker shared;
        private final SingletonSupplier<Tracker> own;
        private final PooledJob job;

        private Rounds(String tenant, Tracker shared, Duration firstLook) {
            this.tenant = tenant;
            this.shared = shared;
            this.job = new PooledJob(subject(), this::run, firstLook, engine.workers(), loop::wakeUp);
            this.own = SingletonSupplier.of(() -> new Tracker(
                    shared.projection, events, tenant, engine.settings().groupOrApplication(), engine.workers()));
        }

        private boolean run() {
            Tracker tracker = own.obtain();
            Tracker.Checkpoint ofShared = shared.checkpoint();
            boolean moved = ofShared.version() == shared.projection.version
                    && engine.tenants().within(tenant, () -> {
                        tracker.follow(ofShared);
                        return tracker.round().isZero();
                    });
            if (moved) {
                job.wakeUp();
            }
            return moved;
        }

        /** Whether it has all events up to this position. If not, it gets a round. */
        boolean hasReached(long position) {
            Tracker.Checkpoint checkpoint = own.obtain().checkpoint();
            boolean reached = !Tracker.precedes(checkpoint, shared.checkpoint()) && checkpoint.position() >= position;
            if (!reached) {
                job.wakeUp();
            }
            return reached;
        }

        private boolean isBusy() {
            try {
                return !hasReached(own.obtain().status().end());
            } catch (RuntimeException e) {
                // Its next round records the failure.
                job.wakeUp();
                return true;
            }
        }

        Projectors.Status status() {
            Projectors.Status found = own.obtain().status();
            return new Projectors.Status(
                    found.name(),
                    found.version(),
                    found.position(),
                    found.end(),
                    found.problem() != null ? found.problem() : problem().orElse(null));
        }

        private Optional<String> problem() {
            return (job.isRunningFor(STUCK_AFTER) ? Optional.of("is stuck") : job.failure())
                    .map(what -> subject() + " " + what);
        }

        private String subject() {
            return "The projector '" + shared.projection.name + "' of tenant " + tenant;
        }
    }
}
