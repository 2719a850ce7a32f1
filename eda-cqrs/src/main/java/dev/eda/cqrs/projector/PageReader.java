package dev.eda.cqrs.projector;

import dev.eda.cqrs.store.StreamStore;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** Reads the event store in pages for one thread. While that thread is far behind, it reads ahead on other threads. */
final class PageReader {

    private static final int PAGE = 2_000;

    /** With two, one page is fetched and another decoded while a third is applied. */
    private static final int PAGES_AHEAD = 2;

    /** A page, and its events once they are decoded. */
    record Batch(CompletableFuture<StreamStore.Page> page, CompletableFuture<List<Projection.Routed>> events) {}

    private final StreamStore store;
    private final Function<StreamStore.Page, List<Projection.Routed>> decoder;
    private final Executor readers;
    private final Deque<Batch> ahead = new ArrayDeque<>();

    PageReader(StreamStore store, Function<StreamStore.Page, List<Projection.Routed>> decoder, Executor readers) {
        this.store = store;
        this.decoder = decoder;
        this.readers = readers;
    }

    /** Whether a page is so long that more is likely to follow it. */
    static boolean isLong(StreamStore.Page page) {
        return page.position() - page.after() > PAGE / 10;
    }

    /** Returns the page that follows a position. */
    Batch pageAfter(long position) {
        Batch early = ahead.poll();
        Batch batch = early != null && early.page().join().after() == position ? early : readNow(position, PAGE);
        if (isLong(batch.page().join())) {
            readAhead(batch);
        } else {
            // What was read beyond a short page may be out of date by the next call.
            ahead.clear();
        }
        return batch;
    }

    /** Returns a page that holds only the event that follows a position. */
    Batch oneAfter(long position) {
        return readNow(position, 1);
    }

    private Batch readNow(long position, int limit) {
        ahead.clear();
        return decoding(CompletableFuture.completedFuture(store.readAll(position, limit)), Runnable::run);
    }

    private void readAhead(Batch current) {
        while (ahead.size() < PAGES_AHEAD) {
            Batch last = ahead.isEmpty() ? current : ahead.getLast();
            ahead.add(decoding(
                    last.page().thenApplyAsync(page -> store.readAll(page.position(), PAGE), readers), readers));
        }
    }

    private Batch decoding(CompletableFuture<StreamStore.Page> page, Executor executor) {
        return new Batch(page, page.thenApplyAsync(decoder, executor));
    }
}
