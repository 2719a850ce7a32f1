package dev.eda.faults;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The application's own tables. The checker reads these and none of EDA's. */
public final class Books {

    static final int KEYS = 64;
    static final String COMMITTED = "committed_change";
    static final String APPLIED = "applied_change";
    static final String SEEN = "seen_change";
    static final String TICKS = "tick";

    /** How many events broke each promise, over both listeners. */
    public record Violations(int lost, int doubled, int rolledBackYetApplied, int outOfOrder) {

        public static final Violations NONE = new Violations(0, 0, 0, 0);
    }

    private record Row(String key, int n, String token) {}

    private final JdbcTemplate jdbc;

    /** Creates the tables in an empty database. */
    public Books(String url) {
        jdbc = new JdbcTemplate(new DriverManagerDataSource(url));
        String id = url.startsWith("jdbc:mariadb") ? "bigint auto_increment" : "bigint generated always as identity";
        for (String table : List.of(COMMITTED, APPLIED, SEEN)) {
            jdbc.execute("create table " + table + " (id " + id
                    + " primary key, k varchar(10), n integer, token varchar(36))");
        }
        jdbc.execute("create table " + TICKS + " (at_second bigint)");
        jdbc.execute("create table account (k varchar(10) primary key, n integer, active boolean)");
        jdbc.batchUpdate(
                "insert into account values (?, 0, true)",
                IntStream.range(0, KEYS)
                        .mapToObj(key -> new Object[] {"k" + key})
                        .toList());
    }

    /** Once this returns, no more changes commit. */
    public void close() {
        jdbc.update("update account set active = false");
    }

    public int committed() {
        return count(COMMITTED);
    }

    public int applied() {
        return count(APPLIED);
    }

    /** Returns a condition that holds once every change that is committed by now has been applied. */
    public Callable<Boolean> backlogIsApplied() {
        List<Row> committed = rows(COMMITTED);
        return () -> Set.copyOf(rows(APPLIED)).containsAll(committed);
    }

    public Violations check() {
        // The effects first: whatever they show was committed before, so it can't look rolled back.
        List<Row> applied = rows(APPLIED);
        List<Row> seen = rows(SEEN);
        Set<Row> committed = Set.copyOf(rows(COMMITTED));
        int lost = 0;
        int rolledBack = 0;
        int outOfOrder = 0;
        for (List<Row> effects : List.of(applied, seen)) {
            Set<Row> firstTimes = new LinkedHashSet<>(effects);
            lost += Math.toIntExact(
                    committed.stream().filter(row -> !firstTimes.contains(row)).count());
            Map<String, Integer> highest = new HashMap<>();
            for (Row row : firstTimes) {
                if (!committed.contains(row)) {
                    rolledBack++;
                } else if (highest.merge(row.key(), row.n(), Math::max) > row.n()) {
                    outOfOrder++;
                }
            }
        }
        List<Long> ticks = jdbc.query("select at_second from " + TICKS, (row, n) -> row.getLong(1));
        NavigableSet<Long> seconds = new TreeSet<>(ticks);
        int missedTicks =
                seconds.isEmpty() ? 1 : Math.toIntExact(seconds.last() - seconds.first() + 1 - seconds.size());
        return new Violations(
                lost + missedTicks,
                applied.size() - Set.copyOf(applied).size() + ticks.size() - seconds.size(),
                rolledBack,
                outOfOrder);
    }

    private int count(String table) {
        return requireNonNull(jdbc.queryForObject("select count(*) from " + table, Integer.class));
    }

    private List<Row> rows(String table) {
        return jdbc.query(
                "select k, n, token from " + table + " order by id",
                (row, n) -> new Row(row.getString(1), row.getInt(2), row.getString(3)));
    }
}
