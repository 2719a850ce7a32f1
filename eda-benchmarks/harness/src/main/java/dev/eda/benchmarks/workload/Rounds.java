package dev.eda.benchmarks.workload;

import dev.eda.benchmarks.report.Figure;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;

/** Takes samples, of which the first only warms up. */
public record Rounds(int count) {

    public void measure(String label, String beside, DoubleSupplier sample) {
        var unused = sample.getAsDouble();
        new Figure(
                        label,
                        beside,
                        IntStream.range(0, count)
                                .mapToObj(round -> sample.getAsDouble())
                                .toList())
                .print();
    }

    public static double millis(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e6;
    }
}
