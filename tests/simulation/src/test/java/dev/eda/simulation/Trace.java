package dev.eda.simulation;

import java.util.ArrayList;
import java.util.List;

/** What has happened in one run, with the time and the thread. Two runs of one seed have equal traces. */
final class Trace {

    private record Line(long nanos, String thread, String what) {}

    private final Scheduler scheduler;
    private final List<Line> lines = new ArrayList<>();

    Trace(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    void add(String what) {
        if (!scheduler.isOver()) {
            lines.add(new Line(scheduler.now(), Thread.currentThread().getName(), what));
        }
    }

    List<String> lines() {
        return lines.stream()
                .map(line -> "%10.5f %s %s".formatted(line.nanos() / 1e9, line.thread(), line.what()))
                .toList();
    }
}
