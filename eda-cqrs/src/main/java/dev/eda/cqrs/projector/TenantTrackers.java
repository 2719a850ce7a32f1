package dev.eda.cqrs.projector;

import dev.eda.Redaction;
import dev.eda.cqrs.Projectors;
import dev.eda.cqrs.store.Events;
import dev.eda.engine.ModuleContext;
import dev.eda.workers.Loop;
import dev.eda.workers.Problem;
import dev.eda.workers.Stopwatch;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Runs the projectors in the tenants' own databases. One loop gives them rounds on pooled threads, so that an idle tenant
 * holds neither a thread nor a connection, and one that is down holds up no other. Thread-safe.
 */
final class TenantTrackers {

    private static final Log log = LogFactory.getLog(TenantTrackers.class);
    private static final Duration SHORTEST_POLL = Duration.ofSeconds(1);
    private static final Duration LONGEST_POLL = Duration.ofMinutes(1);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(3);
    private static final Duration STUCK_AFTER = Duration.ofSeconds(50);

    /** Tenants that have something to do at the same moment begin this far apart. */
    private static final Duration SPACING = Duration.ofMillis(50);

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
        engine.workers().waitUntil(() -> all().noneMatch(rounds -> rounds.running && rounds.failure == null), timeout);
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
            of(tenant, Duration.ZERO).forEach(Rounds::wakeUp);
        }
    }

    /** Has each tenant find out soon that the projector has been reset. */
    void lookAgain(Tracker ofShared) {
        Duration wait = Duration.ZERO;
        for (Rounds rounds : all().filter(each -> each.shared.equals(ofShared)).toList()) {
            wait = wait.plus(SPACING);
            rounds.poll = rounds.sinceRound.elapsed().plus(wait);
        }
        loop.wakeUp();
    }

    private Duration round() {
        byTenant.keySet().removeIf(tenant -> !engine.tenants().hasOwnDatabase(tenant));
        Duration firstLook = Duration.ZERO;
        Duration wait = SHORTEST_POLL;
        for (String tenant : List.copyOf(engine.tenants().withOwnDatabase())) {
            firstLook = byTenant.containsKey(tenant) ? firstLook : firstLook.plus(SPACING);
            for (Rounds rounds : of(tenant, firstLook)) {
                Duration untilDue = rounds.untilDue();
                if (untilDue.isZero()) {
                    rounds.running = true;
                    rounds.sinceRound.restart();
                    engine.workers().executor("eda-tenant-projector-").execute(rounds::run);
                } else if (untilDue.compareTo(wait) < 0) {
                    wait = untilDue;
                }
            }
        }
        return wait;
    }

    /** A tenant that is in trouble can't be waited for. */
    boolean isBusy() {
        return loop.isRunning()
                && List.copyOf(engine.tenants().withOwnDatabase()).stream()
                        .flatMap(tenant -> of(tenant, Duration.ZERO).stream())
                        .filter(rounds -> rounds.failure == null)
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
        private final AtomicBoolean wanted = new AtomicBoolean();
        private final Stopwatch sinceRound = engine.workers().stopwatch();
        private volatile Duration poll;
        private volatile boolean running;
        private volatile @Nullable String failure;

        private Rounds(String tenant, Tracker shared, Duration firstLook) {
            this.tenant = tenant;
            this.shared = shared;
            this.poll = firstLook;
            this.own = SingletonSupplier.of(() -> new Tracker(
                    shared.projection, events, tenant, engine.settings().groupOrApplication(), engine.workers()));
        }

        private void wakeUp() {
            if (!wanted.getAndSet(true)) {
                loop.wakeUp();
            }
        }

        private Duration untilDue() {
            if (running) {
                return LONGEST_POLL;
            }
            if (failure != null) {
                return sinceRound.remaining(AFTER_FAILURE);
            }
            return wanted.get() ? Duration.ZERO : sinceRound.remaining(poll);
        }

        private void run() {
            try {
                wanted.set(false);
                Tracker tracker = own.obtain();
                Tracker.Checkpoint ofShared = shared.checkpoint();
                boolean moved = ofShared.version() == shared.projection.version
                        && engine.tenants().within(tenant, () -> {
                            tracker.follow(ofShared);
                            return tracker.round().isZero();
                        });
                if (moved) {
                    wanted.set(true);
                }
                poll = moved
                        ? Duration.ZERO
                        : Collections.min(
                                List.of(LONGEST_POLL, poll.multipliedBy(2).plus(SHORTEST_POLL)));
                failure = null;
            } catch (RuntimeException | Error e) {
                if (failure == null) {
                    log.warn(subject() + " failed, and will keep trying", Redaction.of(e));
                }
                failure = "is failing with "
                        + NestedExceptionUtils.getMostSpecificCause(e)
                                .getClass()
                                .getName() + "; the log has more";
            } finally {
                sinceRound.restart();
                running = false;
                loop.wakeUp();
            }
        }

        /** Whether it has all events up to this position. If not, it gets a round. */
        boolean hasReached(long position) {
            Tracker.Checkpoint checkpoint = own.obtain().checkpoint();
            boolean reached = !Tracker.precedes(checkpoint, shared.checkpoint()) && checkpoint.position() >= position;
            if (!reached) {
                wakeUp();
            }
            return reached;
        }

        private boolean isBusy() {
            try {
                return !hasReached(own.obtain().status().end());
            } catch (RuntimeException e) {
                // Its next round records the failure.
                wakeUp();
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
            return Optional.ofNullable(running && sinceRound.hasReached(STUCK_AFTER) ? "is stuck" : failure)
                    .map(what -> subject() + " " + what);
        }

        private String subject() {
            return "The projector '" + shared.projection.name + "' of tenant " + tenant;
        }
    }
}
