package dev.eda.benchmarks.workload;

import dev.eda.benchmarks.report.Figure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.BiConsumer;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Publishes into one application. Unless it stores events, it returns only when all that it published is handled. */
public final class Load implements AutoCloseable {

    private static final int THREADS = 8;
    private static final int PACED_PER_SECOND = 200;

    /** Few enough that their failures don't pause the listener, which would hold the healthy keys too. */
    private static final int FAILING_KEYS = 20;

    /** What an event takes as JSON without its note. */
    private static final int FRAME_BYTES = 50;

    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    private final AtomicLong published = new AtomicLong();
    private final Orders orders;
    private final Tally tally;
    private final int batch;
    private final List<String> keys;
    private final Notes notes;

    /**
     * The share of a round that is spent publishing. A slow consumer needs the rest for its backlog.
     * It starts low, since publishing can be thirty times as fast as handling.
     */
    private double publishingShare = 0.05;

    public Load(Application application, Setup setup) {
        this.orders = application.orders();
        this.tally = application.tally();
        this.batch = setup.batch();
        this.keys = IntStream.range(0, setup.keys())
                .mapToObj(key -> "customer-" + key)
                .toList();
        this.notes = new Notes(setup.bytes() - FRAME_BYTES);
    }

    public long published() {
        return published.get();
    }

    /** Events a second from the first publish to the last handled, over about this long. */
    public double round(Duration length) {
        long before = published.get();
        long start = System.nanoTime();
        long publishing = (long) (length.toNanos() * publishingShare);
        onAllThreads(() -> {
            do {
                orders.place(events(published.getAndAdd(batch), batch, 1));
            } while (System.nanoTime() - start < publishing);
        });
        tally.awaitAll(published.get());
        long elapsed = System.nanoTime() - start;
        publishingShare = Math.min(1, (double) publishing / elapsed);
        return (published.get() - before) * 1e9 / elapsed;
    }

    /** Prints the rates of two applications. They take turns, since the machine's speed drifts by more than their difference. */
    public static void compare(Timing timing, String controlLabel, Load control, String label, Load other) {
        for (Load load : List.of(control, other, control, other)) {
            load.keepBusy(timing.warmUp().dividedBy(4), timing.round());
        }
        List<Double> ofControl = new ArrayList<>();
        List<Double> ofOther = new ArrayList<>();
        for (int round = 0; round < 3 * timing.rounds(); round++) {
            ofControl.add(control.round(timing.round()));
            ofOther.add(other.round(timing.round()));
        }
        new Figure(controlLabel, ofControl).print();
        new Figure(label, controlLabel, ofOther).print();
    }

    /** Runs untimed rounds for about this long, and at least one. */
    public void keepBusy(Duration time, Duration round) {
        long start = System.nanoTime();
        do {
            round(round);
        } while (System.nanoTime() - start < time.toNanos());
    }

    /** Milliseconds from commit to handler at a steady low rate, sorted. */
    double[] latenciesFromCommit(Duration length) {
        return latencies(length, orders::place);
    }

    /** The same from the start of publishing, with the transaction if there is one. */
    public double[] latenciesFromPublish(Duration length) {
        return latencies(length, (events, startClock) -> {
            startClock.run();
            orders.place(events);
        });
    }

    private double[] latencies(Duration length, BiConsumer<List<OrderPlaced>, Runnable> publish) {
        int count = (int) Math.max(1, length.toMillis() * PACED_PER_SECOND / 1000);
        long first = published.getAndAdd(count);
        AtomicLongArray startedAt = new AtomicLongArray(count);
        AtomicLongArray handledAt = new AtomicLongArray(count);
        tally.observe(id -> handledAt.set((int) (id - first), System.nanoTime()));
        long start = System.nanoTime();
        AtomicInteger next = new AtomicInteger();
        // On all threads, so that one slow commit doesn't postpone the events behind it.
        onAllThreads(() -> {
            for (int taken = next.getAndIncrement(); taken < count; taken = next.getAndIncrement()) {
                int index = taken;
                Progress.sleepUntil(start + index * 1_000_000_000L / PACED_PER_SECOND);
                publish.accept(events(first + index, 1, 1), () -> startedAt.set(index, System.nanoTime()));
            }
        });
        tally.awaitAll(published.get());
        tally.observe(id -> {});
        return IntStream.range(0, count)
                .mapToDouble(index -> (handledAt.get(index) - startedAt.get(index)) / 1e6)
                .sorted()
                .toArray();
    }

    /** Publishes the events with ids below the count, for another application to handle. */
    void store(int count) {
        inBatches(count, this::event);
    }

    /**
     * Publishes about this many more events for another application to handle, and returns the events a second. A
     * thread takes every eighth id, so each of the 1,000 keys has one publisher, and its ids rise.
     */
    public double storeInKeyOrder(int about) {
        int calls = Math.max(1, about / (THREADS * batch));
        int count = calls * THREADS * batch;
        AtomicLong firstIds = new AtomicLong(published.getAndAdd(count));
        long start = System.nanoTime();
        onAllThreads(() -> {
            long first = firstIds.getAndIncrement();
            for (long call = 0; call < calls; call++) {
                orders.place(events(first + call * batch * THREADS, batch, THREADS));
            }
        });
        return count * 1e9 / (System.nanoTime() - start);
    }

    /** Publishes events that the listener fails on, under keys of their own. */
    void publishFailing(int count) {
        inBatches(count, index -> new OrderPlaced(-1 - index, "failing-" + index % FAILING_KEYS, notes.of(index)));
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

    private List<OrderPlaced> events(long first, int count, long step) {
        List<OrderPlaced> events = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            events.add(event(first + i * step));
        }
        return events;
    }

    private OrderPlaced event(long id) {
        return new OrderPlaced(id, keys.get((int) (id % keys.size())), notes.of(id));
    }

    private void onAllThreads(Runnable work) {
        CompletableFuture.allOf(Stream.generate(() -> CompletableFuture.runAsync(work, threads))
                        .limit(THREADS)
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }
}
