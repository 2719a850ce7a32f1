package dev.eda.jdbc.log;

import dev.eda.jdbc.Database;
import dev.eda.transport.History;
import java.util.List;
import java.util.UUID;
import java.util.function.LongUnaryOperator;

/** How far pruning and compaction have come in each of a namespace's destinations. */
public record RetentionMarks(Database database, String namespace) {

    private static final String ROW = " where namespace = ? and destination = ?";

    /** The incarnation tells this log from one in another database, whose positions mean something else. */
    record Marks(String incarnation, long prunedTo, long compactedTo) {}

    Marks of(String destination) {
        List<Marks> found = database.own()
                .query(
                        "select incarnation, pruned_to, compacted_to from eda_loss" + ROW,
                        (row, n) -> new Marks(row.getString(1), row.getLong(2), row.getLong(3)),
                        namespace,
                        destination);
        if (!found.isEmpty()) {
            return found.get(0);
        }
        database.own()
                .insertIfAbsent(
                        "insert into eda_loss (namespace, destination, incarnation, pruned_to, compacted_to) values (?, ?, ?, ?, 0)",
                        namespace,
                        destination,
                        UUID.randomUUID().toString().substring(0, 8),
                        History.START);
        return of(destination);
    }

    /** Keeps the destination among the known ones, even if all its events are deleted. */
    public void remember(String destination) {
        of(destination);
    }

    /** To be called before the events are deleted. */
    void pruning(String destination, long upTo) {
        if (of(destination).prunedTo() < upTo) {
            database.own()
                    .update(
                            "update eda_loss set pruned_to = ?" + ROW + " and pruned_to < ?",
                            upTo,
                            namespace,
                            destination,
                            upTo);
        }
    }

    /** Runs a step from where the last one ended, in a transaction that keeps other instances' steps out. */
    long compactOn(String destination, LongUnaryOperator step) {
        of(destination);
        return database.transaction(() -> {
            long to = step.applyAsLong(database.own()
                    .number("select compacted_to from eda_loss" + ROW + " for update", namespace, destination));
            database.own().update("update eda_loss set compacted_to = ?" + ROW, to, namespace, destination);
            return to;
        });
    }
}
