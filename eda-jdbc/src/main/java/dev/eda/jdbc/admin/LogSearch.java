package dev.eda.jdbc.admin;

import static java.util.Objects.requireNonNullElse;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.MessageRows;
import dev.eda.jdbc.log.LogPositions;
import dev.eda.store.Inspection;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * Searches the log, a slice at a time and for a bounded time a call. Indexes for this would cost every event more than
 * the rare search saves.
 */
record LogSearch(Database database, Workers workers, String namespace, Inspection.Search search) {

    private static final Duration BUDGET = Duration.ofMillis(100);
    private static final int FIRST_SLICE = 500;
    private static final int MAX_SLICE = 100_000;
    private static final Pattern CURSOR = Pattern.compile("(\\d{1,18})-(\\d{1,18})-(\\d{1,18})-(\\d{1,18})");
    private static final Pattern TIME_ORDERED_ID =
            Pattern.compile("(\\p{XDigit}{8})-(\\p{XDigit}{4})-7\\p{XDigit}{3}-.*");

    /** The search covers the positions after {@code low} up to {@code high}, from {@code start} on and round again. */
    private record Sweep(long low, long high, long start, long covered) {}

    private record Arrival(Partition partition, Instant at) {}

    Inspection.Found run(@Nullable String cursor, int max) {
        Sweep sweep = cursor == null ? begin() : parse(cursor);
        long size = sweep.high() - sweep.low();
        long covered = sweep.covered();
        Stopwatch spent = workers.stopwatch();
        List<Received> found = new ArrayList<>();
        for (long slice = FIRST_SLICE; covered < size && found.size() < max && !spent.hasReached(BUDGET); ) {
            Stopwatch took = workers.stopwatch();
            covered += searchSlice(sweep, covered, Math.min(slice, size - covered), max - found.size(), found);
            slice = nextSlice(slice, took.elapsed());
            if (search.field() == Inspection.Field.ID && !found.isEmpty()) {
                covered = size;
            }
        }
        return new Inspection.Found(
                found,
                covered < size ? sweep.low() + "-" + sweep.high() + "-" + sweep.start() + "-" + covered : null,
                size == 0 ? 1 : (double) covered / size);
    }

    /** Rows differ in size by a thousand times, so each slice is sized by the last to take a third of the budget. */
    private static long nextSlice(long last, Duration took) {
        long fitting = last * BUDGET.toNanos() / 3 / Math.max(1, took.toNanos());
        return Math.max(1, Math.min(fitting, Math.min(MAX_SLICE, 8 * last)));
    }

    /** A search goes from the newest back. But a chain is read in its order, and an id holds a time from which to go forward. */
    private boolean goesForward() {
        return search.field() == Inspection.Field.CORRELATION
                || (search.field() != Inspection.Field.KEY && timeOrderedId().matches());
    }

    private Matcher timeOrderedId() {
        return TIME_ORDERED_ID.matcher(requireNonNullElse(search.value(), ""));
    }

    private Sweep begin() {
        long low = Math.max(0, database.slow().number("select min(pos) from eda_log") - 1);
        long high = database.slow().number("select max(pos) from eda_log");
        Matcher id = timeOrderedId();
        long start = goesForward() && id.matches()
                ? LogPositions.lastBefore(
                        database,
                        Instant.ofEpochMilli(Long.parseLong(id.group(1) + id.group(2), 16))
                                .minusSeconds(1))
                : low;
        return new Sweep(low, high, Math.max(low, Math.min(start, high)), 0);
    }

    private static Sweep parse(String cursor) {
        String mistake = "'after' must be the 'next' of an earlier search";
        Assert.isTrue(CURSOR.matcher(cursor).matches(), mistake);
        long[] parts =
                Stream.of(cursor.split("-", -1)).mapToLong(Long::parseLong).toArray();
        Sweep sweep = new Sweep(parts[0], parts[1], parts[2], parts[3]);
        Assert.isTrue(sweep.low() <= sweep.start() && sweep.start() <= sweep.high(), mistake);
        return sweep;
    }

    /** Returns how many positions it has covered. */
    private long searchSlice(Sweep sweep, long covered, long length, int max, List<Received> found) {
        long after = goesForward()
                ? sweep.low() + (sweep.start() - sweep.low() + covered) % (sweep.high() - sweep.low())
                : sweep.high() - covered - length;
        long upTo = Math.min(sweep.high(), after + length);
        Conditions wanted = new Conditions()
                .and("pos > ? and pos <= ? and namespace = ?", after, upTo, namespace)
                .matching(search, database.dialect());
        MessageRows.Page<Arrival> page = MessageRows.read(
                database.slow(),
                "select pos, " + MessageRows.SELECT + ", part, arrived_at from eda_log where " + wanted.text()
                        + " order by pos" + (goesForward() ? "" : " desc") + " limit " + max,
                "select pos, body from eda_log where pos in (?)",
                (row, n) -> new Arrival(new Partition("log", row.getInt(8)), Instant.ofEpochMilli(row.getLong(9))),
                wanted.values());
        page.rows()
                .forEach(row -> found.add(new Received(
                        row.extra().partition(),
                        row.id(),
                        row.message(),
                        row.extra().at())));
        if (page.rows().isEmpty() || (!page.cut() && page.rows().size() < max)) {
            return upTo - after;
        }
        long last = page.rows().get(page.rows().size() - 1).id();
        return goesForward() ? last - after : upTo - last + 1;
    }
}
