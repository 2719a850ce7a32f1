package dev.eda.cqrs.projector;

import static java.util.Objects.requireNonNull;

import dev.eda.Redaction;
import dev.eda.actuator.catalog.Readers;
import dev.eda.cqrs.Projectors;
import dev.eda.cqrs.store.CqrsStores;
import dev.eda.cqrs.store.Events;
import dev.eda.cqrs.store.StreamStore;
import dev.eda.operate.Refused;
import dev.eda.spi.Listener;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Loop;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Moves one projector through the event store. Every instance runs one: a page commits together with the position, under
 * that position's lock, and an instance that finds the position moved drops its page. A failure is tried again for ever.
 */
final class Tracker implements Loop.Job {

    private static final int PAGE = 2_000;

    /** With two, one page is fetched and another decoded while a third is applied. */
    private static final int PAGES_AHEAD = 2;

    private static final Duration FASTEST_POLL = Duration.ofMillis(10);
    private static final Duration SLOWEST_POLL = Duration.ofMillis(500);

    record Checkpoint(int version, long position) {

        static Checkpoint parse(String text) {
            String[] parts = text.split(" ", 2);
            return new Checkpoint(Integer.parseInt(parts[0]), Long.parseLong(parts[1]));
        }
    }

    /** A page, and its events once they are decoded. */
    private record Batch(CompletableFuture<StreamStore.Page> page, CompletableFuture<List<Projection.Routed>> events) {}

    /** The last failure of a listener. It counts until the position has passed the end of its page. */
    private record Stop(Readers.Stuck stuck, String event, long pageEnd) {}

    final Projection projection;
    final Loop loop;

    private final Events events;
    private final CqrsStores stores;
    private final String kind;
    private final Executor readers;
    private final EngineClock clock;
    private volatile @Nullable Stop stop;

    // Only the loop's thread touches these.
    private final Deque<Batch> ahead = new ArrayDeque<>();
    private Duration poll = FASTEST_POLL;

    // The events of the page that failed last go one by one, so that those before the failing one are committed.
    private long failedAfter;
    private long failedUpTo;

    Tracker(Projection projection, Events events, String group, Workers workers) {
        this.projection = projection;
        this.events = events;
        this.clock = workers.clock();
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
        Batch batch = fetch(checkpoint.position());
        StreamStore.Page page = batch.page().join();
        boolean behind = page.position() - page.after() > PAGE / 10;
        if (behind) {
            readAhead(batch);
        } else {
            // What was read beyond a short page may be out of date by the next round.
            ahead.clear();
        }
        if (page.position() == page.after()) {
            poll = Collections.min(List.of(poll.multipliedBy(2), SLOWEST_POLL));
            return poll;
        }
        poll = FASTEST_POLL;
        commit(checkpoint, page, batch.events().join());
        if (!behind && !goesOneByOne(page.after())) {
            // A transaction for each new event would take the processor from the commands.
            loop.pause(FASTEST_POLL);
        }
        return Duration.ZERO;
    }

    private Batch fetch(long from) {
        Batch early = ahead.poll();
        if (early != null && !goesOneByOne(from) && early.page().join().after() == from) {
            return early;
        }
        ahead.clear();
        StreamStore.Page page = stores.streamStore().readAll(from, goesOneByOne(from) ? 1 : PAGE);
        return decoding(CompletableFuture.completedFuture(page), Runnable::run);
    }

    private void readAhead(Batch current) {
        while (ahead.size() < PAGES_AHEAD) {
            Batch last = ahead.isEmpty() ? current : ahead.getLast();
            CompletableFuture<StreamStore.Page> next =
                    last.page().thenApplyAsync(page -> stores.streamStore().readAll(page.position(), PAGE), readers);
            ahead.add(decoding(next, readers));
        }
    }

    private Batch decoding(CompletableFuture<StreamStore.Page> page, Executor executor) {
        return new Batch(page, page.thenApplyAsync(read -> projection.route(read.rows(), events), executor));
    }

    /** Without a database they always do, since nothing would roll back a read model that is on the heap. */
    private boolean goesOneByOne(long position) {
        return stores.isInMemory() || (position >= failedAfter && position < failedUpTo);
    }

    private void commit(Checkpoint expected, StreamStore.Page page, List<Projection.Routed> routed) {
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

    Projectors.Status status() {
        Checkpoint checkpoint = checkpoint();
        Readers.Stuck stuck = stuck(checkpoint);
        return new Projectors.Status(
                projection.name,
                projection.version,
                checkpoint.position(),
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
