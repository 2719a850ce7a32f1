package dev.eda.state.follow;

import dev.eda.transport.History;
import dev.eda.transport.Received;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;

/** Reads each of a follower's sources on a thread of its own, a little ahead of the sink. One thread uses it. */
final class Tails implements AutoCloseable {

    private static final Duration WAIT = Duration.ofMillis(200);

    /** With a failure, there is nothing else. */
    private record Batch(
            List<Received> events,
            Bookmark reached,
            boolean mayRepeat,
            @Nullable Throwable failure) {}

    private final Sources sources;
    private final Bookmark follower;
    private final Executor threads;

    /** Null while closed. A reader ends once its queue is no longer this one. */
    private volatile @Nullable BlockingQueue<Batch> current;

    private CountDownLatch readersEnded = new CountDownLatch(0);

    /** The bookmark is the follower's own, and is moved here. */
    Tails(Sources sources, Bookmark follower, Executor threads) {
        this.sources = sources;
        this.follower = follower;
        this.threads = threads;
    }

    /** Feeds the sink a batch if one comes soon, and returns its size. The positions move once the sink has taken it. */
    int feed(BiConsumer<List<Received>, Boolean> sink) {
        BlockingQueue<Batch> queue = current;
        Batch batch;
        try {
            batch = (queue != null ? queue : open()).poll(WAIT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            // A fold may have interrupted this thread. That isn't a request to stop, since loops stop by a flag.
            return 0;
        }
        if (batch == null) {
            return 0;
        }
        if (batch.failure() != null) {
            ReflectionUtils.rethrowRuntimeException(batch.failure());
        }
        // The marks move first, so that they also cover what a sink has taken before it fails.
        follower.marks().putAll(batch.reached().marks());
        if (!batch.events().isEmpty()) {
            sink.accept(batch.events(), batch.mayRepeat());
        }
        follower.positions().putAll(batch.reached().positions());
        return batch.events().size();
    }

    private BlockingQueue<Batch> open() {
        Bookmark from = new Bookmark(Map.copyOf(follower.positions()), Map.copyOf(follower.marks()));
        BlockingQueue<Batch> queue = new ArrayBlockingQueue<>(2);
        CountDownLatch ended = new CountDownLatch(sources.all().size());
        current = queue;
        readersEnded = ended;
        sources.all()
                .forEach(source -> threads.execute(() -> {
                    read(source, from, queue);
                    ended.countDown();
                }));
        return queue;
    }

    private void read(Sources.Source source, Bookmark from, BlockingQueue<Batch> queue) {
        try (History.Tail tail = source.history().open(source.destinations(), from.positions())) {
            // The tail notices what is lost from now on.
            Assert.state(source.holds(from.marks().get(source.name())), "The provider has lost its newest events");
            while (queue.equals(current)) {
                List<Received> events = tail.poll(WAIT);
                History.Mark mark = tail.mark();
                Bookmark reached = new Bookmark(
                        Map.copyOf(tail.positions()), mark == null ? Map.of() : Map.of(source.name(), mark));
                hand(new Batch(events, reached, source.history().mayRepeat(), null), queue);
            }
        } catch (RuntimeException | Error e) {
            hand(new Batch(List.of(), Bookmark.NONE, false, e), queue);
        }
    }

    private void hand(Batch batch, BlockingQueue<Batch> queue) {
        try {
            boolean taken = false;
            while (!taken && queue.equals(current)) {
                taken = queue.offer(batch, WAIT.toMillis(), TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException e) {
            hand(batch, queue);
        }
    }

    /** Drops what has been read ahead. The next {@link #feed} opens the sources again. */
    @Override
    public void close() {
        current = null;
        try {
            // One that hangs in a call is left to end by itself.
            var unused = readersEnded.await(5, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
