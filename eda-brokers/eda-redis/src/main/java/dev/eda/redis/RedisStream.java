package dev.eda.redis;

import dev.eda.transport.InboundMessage;
import dev.eda.transport.Partition;
import dev.eda.transport.Topic;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.springframework.data.redis.connection.stream.ByteRecord;

/** One stream that a reader has, and how far it has got. Only the reader's thread changes it. */
final class RedisStream {

    /** The first fetch is small, because the size of the entries isn't known yet. */
    static final int FIRST_COUNT = 16;

    private static final int MAX_COUNT = 500;
    private static final int BYTES_A_FETCH = 1 << 20;

    final Topic topic;
    final Partition partition;
    final String key;

    /** The ids of the entries that have been handed out, from the position after {@link #acknowledged} on. */
    private final Deque<String> unacknowledged = new ArrayDeque<>();

    private long acknowledged;
    private long committed;
    private String lastFinished;
    private String lastCommitted;
    private String cursor;

    private int count = FIRST_COUNT;

    RedisStream(Topic topic, int number, String key, String cursor) {
        this.topic = topic;
        this.partition = topic.partition(number);
        this.key = key;

        this.cursor = cursor;
        this.lastFinished = cursor;
        this.lastCommitted = cursor;
    }

    /** The id of the last entry that was fetched. */
    String cursor() {
        return cursor;
    }

    int count() {
        return count;
    }

    /** Adds a fetch's entries to the batch. */
    void take(List<ByteRecord> entries, List<InboundMessage> batch) {
        int first = batch.size();
        for (ByteRecord entry : entries) {
            cursor = entry.getId().getValue();
            unacknowledged.add(cursor);
            batch.add(RedisEntries.read(topic, partition, acknowledged + unacknowledged.size(), key, entry));
        }
        if (!entries.isEmpty()) {
            count = countAfter(batch.subList(first, batch.size()));
        }
    }

    /** How many entries of one stream to ask for, if they are like these. */
    static int countAfter(List<InboundMessage> fetched) {
        int largest = 1;
        for (InboundMessage message : fetched) {
            largest = Math.max(largest, message.body() == null ? 0 : message.body().length);
        }
        return Math.max(1, Math.min(MAX_COUNT, BYTES_A_FETCH / largest));
    }

    void acknowledge(long position) {
        for (; acknowledged < position; acknowledged++) {
            lastFinished = unacknowledged.remove();
        }
    }

    /** How many finished entries Redis has yet to be told of. */
    long uncommitted() {
        return acknowledged - committed;
    }

    void committed() {
        committed = acknowledged;
        lastCommitted = lastFinished;
    }

    String lastCommitted() {
        return lastCommitted;
    }

    String lastFinished() {
        return lastFinished;
    }
}
