package dev.eda.benchmarks.report;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The samples of one measurement.
 *
 * @param label what was measured, with its unit
 * @param beside the label of the same contender's figure that this one is compared with, or empty
 */
public record Figure(String label, String beside, List<Double> samples) {

    private static final String MARK = "FIGURE\t";

    public Figure(String label, List<Double> samples) {
        this(label, "", samples);
    }

    /** The p50 and the p99 of each of so many rounds, each of which gives sorted milliseconds. */
    public static List<Figure> percentiles(String label, int rounds, Supplier<double[]> round) {
        List<double[]> all = Stream.generate(round).limit(rounds).toList();
        return Stream.of(50, 99)
                .map(percentile -> new Figure(
                        label + ", p" + percentile + ", ms",
                        all.stream()
                                .map(sorted -> sorted[(sorted.length - 1) * percentile / 100])
                                .toList()))
                .toList();
    }

    /** Reads a line of a child JVM's output. */
    public static Optional<Figure> parse(String line) {
        if (!line.startsWith(MARK)) {
            return Optional.empty();
        }
        String[] fields = line.split("\t", -1);
        return Optional.of(new Figure(
                fields[1],
                fields[2],
                Arrays.stream(fields).skip(3).map(Double::valueOf).toList()));
    }

    /** Hands this to the parent JVM. */
    public void print() {
        System.out.println(MARK + label + "\t" + beside + "\t"
                + samples.stream().map(String::valueOf).collect(Collectors.joining("\t")));
    }

    public double median() {
        List<Double> sorted = samples.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    /** The median, and half the range as a share of it, which shows a noisy run. */
    String summary() {
        double median = median();
        String text = String.format(Locale.ROOT, median >= 100 ? "%,.0f" : "%.2f", median);
        if (samples.size() < 2 || median == 0) {
            return text;
        }
        double range = Collections.max(samples) - Collections.min(samples);
        return text + " ±" + Math.round(50 * range / median) + "%";
    }
}
