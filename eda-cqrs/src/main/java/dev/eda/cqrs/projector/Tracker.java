package dev.eda.cqrs.projector;

import dev.eda.cqrs.Projectors;
import dev.eda.cqrs.store.CqrsStores;
import dev.eda.cqrs.store.Events;
import dev.eda.cqrs.store.StreamStore;
import dev.eda.operate.Refused;
import dev.eda.workers.Loop;
import dev.eda.workers.Problem;
import dev.eda.workers.Workers;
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

    record Checkpoint(int version, long position) {

        static Checkpoint parse(String text) {
            String[] parts = text.split(" ", 2);
            return new Checkpoint(Integer.parseInt(parts[0]), Long.parseLong(parts[1]));
        }
    }

    final Projection projection;
    final Loop loop;

    private final Events events;
    private final CqrsStores stores;
    private final String kind;
    private final Executor readers;

    // Only the loop's thread touches these.
    private @Nullable CompletableFuture<StreamStore.Page> ahead;
    private Duration poll = FASTEST_POLL;

    /** Up to here events go one by one, so that those before a failing one are committed. */
    private long oneByOneUpTo;

    Tracker(Projection projection, Events events, String group, Workers workers) {
        this.projection = projection;
        this.events = events;
        this.stores = events.stores();
        this.kind = "projector\0" + group;
        this.readers = workers.executor("eda-projector-reader-");
        this.loop = workers.loopKeepingJvmAlive("eda-projector-" + projection.name, this);
    }

    /** Resets it if it is new, or of a new version. */
    void prepare() {
        locked(checkpoint -> {
            if (checkpoint.isEmpty() || checkpoint.get().version() < projection.version) {
                startOver(checkpoint.isEmpty());
            }
        });
    }

    void reset() {
        locked(checkpoint -> startOver(false));
        loop.wakeUp();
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

    private void startOver(boolean isNew) {
        if (projection.reset != null) {
            projection.reset.run();
        } else if (!isNew) {
            throw new Refused("The projector '" + projection.name
                    + "' would get every event a second time. Give it a @ResetHandler that empties its read model.");
        }
        moveTo(0);
    }

    private void moveTo(long position) {
        stores.documents().put(kind, projection.name, projection.version + " " + position);
    }

    Checkpoint checkpoint() {
        return stores.documents()
                .read(kind, projection.name)
                .map(Checkpoint::parse)
                .orElse(new Checkpoint(0, 0));
    }

    @Override
    public Duration round() {
        Checkpoint checkpoint = checkpoint();
        if (checkpoint.version() != projection.version) {
            return SLOWEST_POLL;
        }
        StreamStore.Page page = fetch(checkpoint.position());
        if (page.position() == page.after()) {
            poll = Collections.min(List.of(poll.multipliedBy(2), SLOWEST_POLL));
            return poll;
        }
        poll = FASTEST_POLL;
        boolean behind = page.position() - page.after() > PAGE / 10;
        if (behind) {
            ahead = CompletableFuture.supplyAsync(() -> stores.streamStore().readAll(page.position(), PAGE), readers);
        }
        commit(checkpoint, page);
        if (!behind && !goesOneByOne(page.after())) {
            // A transaction for each new event would take the processor from the commands.
            loop.pause(FASTEST_POLL);
        }
        return Duration.ZERO;
    }

    private StreamStore.Page fetch(long from) {
        CompletableFuture<StreamStore.Page> early = ahead;
        ahead = null;
        if (goesOneByOne(from)) {
            return stores.streamStore().readAll(from, 1);
        }
        return early != null && early.join().after() == from
                ? early.join()
                : stores.streamStore().readAll(from, PAGE);
    }

    /** Without a database they always do, since nothing would roll back a read model that is on the heap. */
    private boolean goesOneByOne(long position) {
        return stores.isInMemory() || (position < oneByOneUpTo && position >= oneByOneUpTo - PAGE);
    }

    private void commit(Checkpoint expected, StreamStore.Page page) {
        List<Projection.Routed> routed = projection.route(page.rows(), events);
        try {
            stores.transaction(() -> {
                boolean mine = lockCheckpoint().equals(Optional.of(expected));
                if (mine) {
                    projection.apply(routed, loop::progressed);
                    moveTo(page.position());
                }
                return mine;
            });
        } catch (RuntimeException e) {
            oneByOneUpTo = Math.max(oneByOneUpTo, page.position());
            throw e;
        }
    }

    Projectors.Status status() {
        Checkpoint checkpoint = checkpoint();
        String problem = checkpoint.version() > projection.version
                ? "Version " + checkpoint.version() + " has taken over. Deploy that, or reset the projector."
                : loop.problem().map(Problem::text).orElse(null);
        return new Projectors.Status(
                projection.name,
                projection.version,
                checkpoint.position(),
                stores.streamStore().lastPosition(),
                problem);
    }
}
