package dev.eda.redis;

import dev.eda.workers.Loop;
import dev.eda.workers.Signal;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Waits for new entries in the streams that have been read to their end. It has a thread of
 * its own, because a blocked read can't be woken. It only signals: the receiver fetches the entries, once it has
 * checked its leases and has room.
 */
final class RedisWatcher implements Loop.Job, AutoCloseable {

    /** A stream that is read to its end while a read is blocked waits this long at most to be watched too. */
    private static final Duration BLOCK = Duration.ofMillis(100);

    private final Redis redis;
    private final Signal news;
    private final Map<String, String> lastIds = new ConcurrentHashMap<>();
    private final Loop loop;

    /**
     * The streams with new entries that the receiver has yet to fetch. Most are at their end again after that, and belong in the
     * next blocking read.
     */
    private final Set<String> reported = ConcurrentHashMap.newKeySet();

    private final Stopwatch sinceReport;

    RedisWatcher(Redis redis, Signal news, Workers workers) {
        this.loop = workers.loop("eda-redis-watcher", this);
        this.redis = redis.withOwnConnection();
        this.news = news;
        this.sinceReport = workers.stopwatch();
    }

    /** The last id is null if the stream has more. */
    void fetched(String stream, @Nullable String lastId) {
        if (lastId != null) {
            lastIds.put(stream, lastId);
            // This can't wait until the receiver is idle, which it never is while another stream has a backlog.
            loop.start();
        }
        reported.remove(stream);
    }

    void forget(String stream) {
        lastIds.remove(stream);
    }

    /** Null unless the stream has been read to its end. */
    @Nullable
    String lastIdOf(String stream) {
        return lastIds.get(stream);
    }

    /** Tells the watcher that the receiver has fetched the new entries, so that the next blocking read can start. */
    void resume() {
        loop.start();
        loop.wakeUp();
    }

    @Override
    public Duration round() {
        if (!reported.isEmpty() && !sinceReport.hasReached(BLOCK)) {
            return sinceReport.remaining(BLOCK);
        }
        reported.clear();
        Map<String, String> watched = Map.copyOf(lastIds);
        if (watched.isEmpty()) {
            return BLOCK;
        }
        Set<String> found;
        try {
            found = redis.awaitEntries(watched, BLOCK);
        } catch (RuntimeException e) {
            // The receiver then fetches by itself, and so finds out whether Redis is really down.
            loop.pause(BLOCK);
            lastIds.clear();
            news.raise();
            return BLOCK;
        }
        if (found.isEmpty()) {
            return Duration.ZERO;
        }
        sinceReport.restart();
        reported.addAll(found);
        lastIds.keySet().removeAll(found);
        news.raise();
        return BLOCK;
    }

    @Override
    public void finish() {
        redis.close();
    }

    @Override
    public void close() {
        loop.stop(Duration.ofSeconds(1));
    }
}
