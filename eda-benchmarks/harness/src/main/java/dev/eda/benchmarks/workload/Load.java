package dev.eda.benchmarks.workload;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Publishes into one application. Whatever it measures, it returns only when all that it published is handled. */
final class Load implements AutoCloseable {

    private static final int THREADS = 8;
    private static final int PACED_PER_SECOND = 200;
    private static final List<String> KEYS =
            IntStream.range(0, 1000).mapToObj(key -> "customer-" + key).toList();

    /** Few enough that their failures don't pause the listener, which would hold the healthy keys too. */
    private static final int FAILING_KEYS = 20;

    /** What an event takes as JSON without its note. */
    private static final int FRAME_BYTES = 50;

    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    private final AtomicLong published = new AtomicLong();
    private final Orders orders;
    private final Tally tally;
    private final int batch;
    private final String note;

    /** The share of a round that is spent publishing. A slow consumer needs the rest for its backlog. */
    private double publishingShare = 0.25;

    Load(Application application, Setup setup) {
        this.orders = application.orders();
        this.tally = application.tally();
        this.batch = setup.batch();
        // Random, or the database would compress a large one to nothing.
        this.note = new Random(1)
                .ints(setup.bytes() - FRAME_BYTES, 'a', 'z' + 1)
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
    }

    long published() {
        return published.get();
    }

    /** Events a second from the first publish to the last handled, over about this long. */
    double round(Duration length) {
        long before = published.get();
        long start = System.nanoTime();
        long publishing = (long) (length.toNanos() * publishingShare);
        onAllThreads(() -> {
            do {
                orders.place(events(published.getAndAdd(batch), batch));
            } while (System.nanoTime() - start < publishing);
        });
        tally.awaitAll(published.get());
        long elapsed = System.nanoTime() - start;
        publishingShare = Math.min(1, (double) publishing / elapsed);
        return (published.get() - before) * 1e9 / elapsed;
    }

    /** Runs untimed rounds for about this long, and at least one. */
    void keepBusy(Duration time, Duration round) {
        long start = System.nanoTime();
        do {
            round(round);
        } while (System.nanoTime() - start < time.toNanos());
    }

    /** Milliseconds from commit to handler at a steady low rate, sorted. */
    double[] latencies(Duration length) {
        int count = (int) Math.max(1, length.toMillis() * PACED_PER_SECOND / 1000);
        long first = published.getAndAdd(count);
        AtomicLongArray committedAt = new AtomicLongArray(count);
        AtomicLongArray handledAt = new AtomicLongArray(count);
        tally.observe(id -> handledAt.set((int) (id - first), System.nanoTime()));
        long start = System.nanoTime();
        AtomicInteger next = new AtomicInteger();
        // On all threads, so that one slow commit doesn't postpone the events behind it.
        onAllThreads(() -> {
            for (int taken = next.getAndIncrement(); taken < count; taken = next.getAndIncrement()) {
                int index = taken;
                Progress.sleepUntil(start + index * 1_000_000_000L / PACED_PER_SECOND);
                orders.place(events(first + index, 1), () -> committedAt.set(index, System.nanoTime()));
            }
        });
        tally.awaitAll(published.get());
        tally.observe(id -> {});
        return IntStream.range(0, count)
                .mapToDouble(index -> (handledAt.get(index) - committedAt.get(index)) / 1e6)
                .sorted()
                .toArray();
    }

    /** Publishes the events with ids below the count, for another application to handle. */
    void store(int count) {
        inBatches(count, this::event);
    }

    /** Publishes events that the listener fails on, under keys of their own. */
    void publishFailing(int count) {
        inBatches(count, index -> new OrderPlaced(-1 - index, "failing-" + index % FAILING_KEYS, note));
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    private void inBatches(int count, LongFunction<OrderPlaced> event) {
        int size = 100;
        AtomicLong next = new AtomicLong();
        onAllThreads(() -> {
            for (long from = next.getAndAdd(size); from < count; from = next.getAndAdd(size)) {
                orders.place(LongStream.range(from, Math.min(count, from + size))
                        .mapToObj(event)
                        .toList());
            }
        });
    }

    private List<OrderPlaced> events(long first, int count) {
        List<OrderPlaced> events = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            events.add(event(first + i));
        }
        return events;
    }

    private OrderPlaced event(long id) {
        return new OrderPlaced(id, KEYS.get((int) (id % KEYS.size())), note);
    }

    private void onAllThreads(Runnable work) {
        CompletableFuture.allOf(Stream.generate(() -> CompletableFuture.runAsync(work, threads))
                        .limit(THREADS)
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }
}
