package dev.eda.redis;

import dev.eda.spi.Partition;
import dev.eda.spi.broker.Fetched;
import dev.eda.spi.broker.Topic;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** One stream that a reader has, and how far it has got. Only the reader's thread changes it. */
final class RedisStream {

    /** Low, because nothing is known of the entries' size. */
    static final int FIRST_COUNT = 16;

    private static final int MAX_COUNT = 500;
    private static final int BYTES_A_FETCH = 1 << 20;

    final Topic topic;
    final Partition partition;
    final String key;

    /** The lease's key; for a broadcast, which has none, the stream's own. */
    final String owner;

    /** The ids of the entries that have been handed out, from the position after {@link #acknowledged} on. */
    private final Deque<String> unacknowledged = new ArrayDeque<>();

    private final List<String> finished = new ArrayList<>();
    private long acknowledged;
    private String lastFinished;
    private volatile String cursor;

    private int count = FIRST_COUNT;

    RedisStream(Topic topic, int number, String key, String owner, String cursor) {
        this.topic = topic;
        this.partition = topic.partition(number);
        this.key = key;
        this.owner = owner;
        this.cursor = cursor;
        this.lastFinished = cursor;
    }

    /** The id of the last entry that was fetched. */
    String cursor() {
        return cursor;
    }

    int count() {
        return count;
    }

    /** Adds a fetch's entries to the batch, and returns how many of them had been deleted while they were pending. */
    int take(List<?> entries, List<Fetched> batch) {
        int deleted = 0;
        int first = batch.size();
        for (Object each : entries) {
            List<?> entry = (List<?>) each;
            String id = Redis.text(entry.get(0));
            cursor = id;
            if (entry.size() > 1 && entry.get(1) instanceof List<?> fields) {
                unacknowledged.add(id);
                batch.add(RedisEntries.read(topic, partition, acknowledged + unacknowledged.size(), key, id, fields));
            } else {
                finished.add(id);
                deleted++;
            }
        }
        if (!entries.isEmpty()) {
            count = countAfter(batch.subList(first, batch.size()));
        }
        return deleted;
    }

    /** How many entries of one stream to ask for, if they are like these. */
    static int countAfter(List<Fetched> fetched) {
        int largest = 1;
        for (Fetched message : fetched) {
            largest = Math.max(largest, message.body() == null ? 0 : message.body().length);
        }
        return Math.max(1, Math.min(MAX_COUNT, BYTES_A_FETCH / largest));
    }

    void acknowledge(long position) {
        for (; acknowledged < position; acknowledged++) {
            lastFinished = unacknowledged.remove();
            finished.add(lastFinished);
        }
    }

    /** The ids that Redis has yet to be told of. The caller clears it. */
    List<String> finished() {
        return finished;
    }

    String lastFinished() {
        return lastFinished;
    }
}
