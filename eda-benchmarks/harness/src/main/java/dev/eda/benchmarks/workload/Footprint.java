package dev.eda.benchmarks.workload;

import dev.eda.benchmarks.report.Figure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The bytes that PostgreSQL writes for each event. The WAL includes the business row and the listener's row. The disk is
 * the growth of the contender's own tables and indexes, so it includes dead rows that a vacuum would free.
 */
final class Footprint {

    private record Totals(long events, long wal, long disk) {}

    private final Load load;
    private final Database database;
    private final List<Double> wal = new ArrayList<>();
    private final List<Double> disk = new ArrayList<>();

    Footprint(Load load, Database database) {
        this.load = load;
        this.database = database;
    }

    /** Runs {@link Load#round}. Each round is a sample, so that the median passes over a checkpoint or a vacuum. */
    double round(Duration length) {
        Totals before = totals();
        double rate = load.round(length);
        Totals after = totals();
        double events = (double) (after.events() - before.events());
        wal.add((after.wal() - before.wal()) / events);
        disk.add((after.disk() - before.disk()) / events);
        return rate;
    }

    /** The log also gets each table's share, which tells the rows that stay from those that pass through. */
    void print(String label) {
        new Figure(label + ", WAL bytes an event", wal).print();
        new Figure(label + ", disk bytes an event", disk).print();
        Map<String, Long> shares = new TreeMap<>(database.tableBytes());
        shares.replaceAll((table, bytes) -> bytes / load.published());
        System.out.println(label + ", disk bytes an event by table: " + shares);
    }

    private Totals totals() {
        return new Totals(load.published(), database.walBytes(), database.diskBytes());
    }
}
