package dev.eda.cqrs.projector;

import dev.eda.cqrs.Projectors;
import dev.eda.cqrs.store.Backend;
import dev.eda.cqrs.store.Events;
import dev.eda.cqrs.store.StreamStore;
import dev.eda.operate.Refused;
import dev.eda.spi.Loop;
import dev.eda.spi.Problem;
import dev.eda.spi.Workers;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves one projector through the event store. Every instance runs one: a page commits together with the position, under
 * that position's lock, and an instance that finds the position moved drops its page. A failure is tried again for ever.
 */
final class Tracker implements Loop.Job {

    private static final int PAGE = 2_000;
    private static final Duration FASTEST_POLL = Duration.ofMillis(10);
    private static final Duration SLOWEST_POLL = Duration.ofMillis(500);

    private record Place(int version, long position) {

        static Place parse(String text) {
            String[] parts = text.split(" ", 2);
            return new Place(Integer.parseInt(parts[0]), Long.parseLong(parts[1]));
        }
    }

    private record Fetched(long from, long to, List<StreamStore.Row> rows) {}

    final Projection projection;
    final Loop loop;

    private final Events events;
    private final Backend backend;
    private final String kind;
    private final Executor readers;

    // Only the loop's thread touches these.
    private @Nullable CompletableFuture<Fetched> ahead;
    private Duration poll = FASTEST_POLL;

    /** Up to here events go one by one, so that those before a failing one are committed. */
    private long carefulUpTo;

    Tracker(Projection projection, Events events, String group, Workers workers) {
        this.projection = projection;
        this.events = events;
        this.backend = events.backend();
        this.kind = "projector\0" + group;
        this.readers = workers.executor("eda-projector-reader-");
        this.loop = workers.loopKeepingJvmAlive("eda-projector-" + projection.name, this);
    }

    /** Resets it if it is new, or of a new version. */
    void prepare() {
        locked(place -> {
            if (place.isEmpty() || place.get().version() < projection.version) {
                startOver(place.isEmpty());
            }
        });
    }

    void reset() {
        locked(place -> startOver(false));
        loop.wakeUp();
    }

    /** The first lock also covers a position that doesn't exist yet. */
    private void locked(Consumer<Optional<Place>> action) {
        backend.locked(
                () -> {
                    backend.streamStore().lock(kind + "\0" + projection.name);
                    return backend.documents().lock(kind, projection.name).map(Place::parse);
                },
                place -> {
                    action.accept(place);
                    return true;
                });
    }

    private void startOver(boolean isNew) {
        if (!isNew && !projection.canReset()) {
            throw new Refused("The projector '" + projection.name
                    + "' would get every event a second time. Give it a @ResetHandler that empties its read model.");
        }
        projection.reset();
        moveTo(0);
    }

    private void moveTo(long position) {
        backend.documents().put(kind, projection.name, projection.version + " " + position);
    }

    private Place place() {
        return backend.documents().read(kind, projection.name).map(Place::parse).orElse(new Place(0, 0));
    }

    @Override
    public Duration round() {
        Place place = place();
        if (place.version() != projection.version) {
            return SLOWEST_POLL;
        }
        Fetched page = fetch(place.position());
        if (page.to() == page.from()) {
            poll = Collections.min(List.of(poll.multipliedBy(2), SLOWEST_POLL));
            return poll;
        }
        poll = FASTEST_POLL;
        boolean behind = page.to() - page.from() > PAGE / 10;
        if (behind) {
            ahead = CompletableFuture.supplyAsync(() -> read(page.to(), PAGE), readers);
        }
        commit(place, page);
        if (!behind && !isCareful(page.from())) {
            // A transaction for each new event would take the processor from the commands.
            loop.pause(FASTEST_POLL);
        }
        return Duration.ZERO;
    }

    private Fetched fetch(long from) {
        CompletableFuture<Fetched> early = ahead;
        ahead = null;
        if (isCareful(from)) {
            return read(from, 1);
        }
        return early != null && early.join().from() == from ? early.join() : read(from, PAGE);
    }

    /** Nothing rolls back a read model that is on the heap, as it is in tests without a database. */
    private boolean isCareful(long position) {
        return backend.isInMemory() || (position < carefulUpTo && position >= carefulUpTo - PAGE);
    }

    private Fetched read(long from, int limit) {
        StreamStore.Page page = backend.streamStore().readAll(from, limit);
        return new Fetched(from, page.position(), page.rows());
    }

    private void commit(Place expected, Fetched page) {
        List<Projection.Routed> routed = projection.route(page.rows(), events);
        try {
            backend.transaction(() -> {
                boolean mine = backend.documents()
                        .lock(kind, projection.name)
                        .map(Place::parse)
                        .equals(Optional.of(expected));
                if (mine) {
                    projection.apply(routed, loop::progressed);
                    moveTo(page.to());
                }
                return mine;
            });
        } catch (RuntimeException e) {
            carefulUpTo = Math.max(carefulUpTo, page.to());
            throw e;
        }
    }

    Projectors.Status status() {
        Place place = place();
        String problem = place.version() > projection.version
                ? "Version " + place.version() + " has taken over. Deploy that, or reset the projector."
                : loop.problem().map(Problem::text).orElse(null);
        return new Projectors.Status(
                projection.name,
                projection.version,
                place.position(),
                backend.streamStore().lastPosition(),
                problem);
    }
}
