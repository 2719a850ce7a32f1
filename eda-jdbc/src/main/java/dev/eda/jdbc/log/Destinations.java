package dev.eda.jdbc.log;

import static java.util.Objects.requireNonNullElse;

import dev.eda.jdbc.Database;
import dev.eda.transport.Destination;
import dev.eda.transport.Message;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;

/** The stored settings of a namespace's destinations, which every application that shares the log follows. */
public record Destinations(Database database, String namespace) {

    /** Part of the stored format: a destination that has no row has this many. */
    public static final int DEFAULT_PARTITIONS = 16;

    /** Under the log's lock, so that no event is appended between the check and the change. */
    void register(Map<String, Destination> configured) {
        configured.forEach((name, destination) -> {
            if (destination.partitions() != null || destination.retention() != null) {
                database.underLogLock(() -> register(name, destination));
            }
        });
    }

    private int register(String name, Destination destination) {
        Integer stored = partitionCounts().get(name);
        int partitions = requireNonNullElse(destination.partitions(), requireNonNullElse(stored, DEFAULT_PARTITIONS));
        if (stored != null ? stored != partitions : (partitions != DEFAULT_PARTITIONS && hasEvents(name))) {
            throw Destination.otherPartitionCount(name, partitions, requireNonNullElse(stored, DEFAULT_PARTITIONS));
        }
        if (stored == null) {
            database.own()
                    .update(
                            "insert into eda_destination (namespace, name, partitions) values (?, ?, ?)",
                            namespace,
                            name,
                            partitions);
        }
        Duration retention = destination.retention();
        if (retention != null) {
            if (!retention.equals(Destination.COMPACT) && compacted().contains(name)) {
                throw Destination.staysCompacted(name);
            }
            database.own()
                    .update(
                            "update eda_destination set retention_ms = ? where namespace = ? and name = ?",
                            retention.toMillis(),
                            namespace,
                            name);
        }
        return partitions;
    }

    List<String> compacted() {
        return keptFor(Destination.COMPACT);
    }

    List<String> keptFor(Duration retention) {
        String query = "select name from eda_destination where namespace = ? and retention_ms = ?";
        return database.own().strings(query, namespace, retention.toMillis());
    }

    private boolean hasEvents(String name) {
        return database.own().exists("eda_log where namespace = ? and destination = ?", namespace, name);
    }

    ToIntFunction<Message> partitioner() {
        Map<String, Integer> counts = partitionCounts();
        return message -> message.spread() % counts.getOrDefault(message.destination(), DEFAULT_PARTITIONS);
    }

    private Map<String, Integer> partitionCounts() {
        String query = "select name, partitions from eda_destination where namespace = ?";
        return database.own().map(query, (row, n) -> Map.entry(row.getString(1), row.getInt(2)), namespace);
    }
}
