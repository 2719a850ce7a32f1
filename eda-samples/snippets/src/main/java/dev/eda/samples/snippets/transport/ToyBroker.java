package dev.eda.samples.snippets.transport;

import dev.eda.transport.OutboundMessage;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Stands in for a server and its client: partitions with rising offsets, which one reader of a group has at a time. */
final class ToyBroker {
    record Entry(long offset, OutboundMessage message, Instant storedAt) {}

    private final Map<String, List<Log>> topics = new ConcurrentHashMap<>();

    void createIfMissing(String topic, int partitions) {
        topics.putIfAbsent(topic, Stream.generate(Log::new).limit(partitions).toList());
    }

    /** Empty if there is no such topic. */
    List<Log> partitions(String topic) {
        return topics.getOrDefault(topic, List.of());
    }

    Set<String> topicNames() {
        return topics.keySet();
    }

    /** One partition. */
    static final class Log {
        private final NavigableMap<Long, Entry> entries = new TreeMap<>();
        private final Map<String, Long> committed = new HashMap<>();
        private final Map<String, Runnable> readers = new HashMap<>();
        private long end;

        synchronized void append(OutboundMessage message) {
            end++;
            entries.put(end, new Entry(end, message, Instant.now()));
            readers.values().forEach(Runnable::run);
        }

        synchronized List<Entry> readAfter(long offset, int max) {
            return entries.tailMap(offset, false).values().stream().limit(max).toList();
        }

        synchronized void delete(long offset) {
            entries.remove(offset);
        }

        synchronized void subscribe(String group, boolean atEnd) {
            committed.putIfAbsent(group, atEnd ? end : 0);
        }

        /** Returns the group's committed offset, or nothing if another of its readers has the partition. */
        synchronized OptionalLong lock(String group, Runnable onAppend) {
            return readers.putIfAbsent(group, onAppend) == null
                    ? OptionalLong.of(committed.getOrDefault(group, 0L))
                    : OptionalLong.empty();
        }

        synchronized void commit(String group, long offset) {
            committed.put(group, offset);
        }

        synchronized void unlock(String group) {
            readers.remove(group);
        }
    }
}
