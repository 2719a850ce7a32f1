package dev.eda.jdbc.log;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.Statements;
import dev.eda.transport.Destination;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Deletes a namespace's events once they are past their retention and every group has read them. */
public final class LogPruner {

    private static final Duration DEFAULT_RETENTION = Duration.ofDays(7);
    private static final int BATCH = 1_000;

    private record Rule(String condition, String value, long retentionMillis) {}

    private record Candidate(long position, long arrivedAt, String destination) {}

    private final Statements sql;
    private final String namespace;
    private final RetentionMarks retention;

    /** How far each rule has got, so that events that are kept longer aren't passed again and again. */
    private final Map<Rule, Long> prunedTo = new HashMap<>();

    public LogPruner(Database database, String namespace) {
        this.sql = database.slow();
        this.namespace = namespace;
        this.retention = new RetentionMarks(database, namespace);
    }

    /** Deletes a bounded number of rows, and returns whether there may be more. */
    public boolean prune(Instant now) {
        // The last row stays, since the next position comes from it.
        long bound = LogPositions.readByAll(sql, namespace, sql.number("select max(pos) from eda_log") - 1);
        List<Rule> rules = rules();
        prunedTo.keySet().retainAll(rules);
        boolean more = false;
        for (Rule rule : rules) {
            more |= prune(rule, bound, now.toEpochMilli() - rule.retentionMillis());
        }
        return more;
    }

    private List<Rule> rules() {
        List<Rule> rules = new ArrayList<>(sql.query(
                "select name, retention_ms from eda_destination where namespace = ? and retention_ms < ?",
                (row, n) -> new Rule("destination = ?", row.getString(1), row.getLong(2)),
                namespace,
                Destination.COMPACT.toMillis()));
        rules.add(new Rule(
                "destination not in (select name from eda_destination where namespace = ? and retention_ms is not null)",
                namespace,
                DEFAULT_RETENTION.toMillis()));
        return rules;
    }

    private boolean prune(Rule rule, long bound, long arrivedBefore) {
        long from = prunedTo.getOrDefault(rule, 0L);
        List<Candidate> candidates = sql.query(
                "select pos, arrived_at, destination from eda_log where pos > ? and pos <= ? and namespace = ? and "
                        + rule.condition() + " order by pos limit ?",
                (row, n) -> new Candidate(row.getLong(1), row.getLong(2), row.getString(3)),
                from,
                bound,
                namespace,
                rule.value(),
                BATCH);
        List<Long> expired = candidates.stream()
                .takeWhile(candidate -> candidate.arrivedAt() < arrivedBefore)
                .map(Candidate::position)
                .toList();
        candidates.subList(0, expired.size()).stream()
                .collect(Collectors.toMap(Candidate::destination, Candidate::position, Math::max))
                .forEach(retention::pruning);
        sql.deleteByIds("eda_log", "pos", expired);
        if (expired.size() < candidates.size()) {
            prunedTo.put(rule, candidates.get(expired.size()).position() - 1);
        } else {
            prunedTo.put(rule, expired.size() == BATCH ? expired.get(BATCH - 1) : Math.max(from, bound));
        }
        return expired.size() == BATCH;
    }
}
