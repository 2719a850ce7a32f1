package dev.eda.test.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Runs a scenario's concurrent parts. */
public final class Threads {

    private Threads() {}

    /** Runs the work once for each number below the count, all at once, and throws what any of them throws. */
    public static void inParallel(int count, IntConsumer work) {
        ExecutorService threads = Executors.newFixedThreadPool(count);
        try {
            CompletableFuture.allOf(IntStream.range(0, count)
                            .mapToObj(number -> CompletableFuture.runAsync(() -> work.accept(number), threads))
                            .toArray(CompletableFuture<?>[]::new))
                    .orTimeout(2, TimeUnit.MINUTES)
                    .join();
        } finally {
            threads.shutdownNow();
        }
    }

    /** Waits for a latch, and fails instead of hanging. */
    public static void pass(CountDownLatch latch) {
        try {
            assertThat(latch.await(30, TimeUnit.SECONDS)).as("latch opened").isTrue();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
