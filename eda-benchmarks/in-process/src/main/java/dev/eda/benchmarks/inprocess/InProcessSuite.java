package dev.eda.benchmarks.inprocess;

import dev.eda.benchmarks.report.Figure;
import dev.eda.benchmarks.report.Options;
import dev.eda.benchmarks.report.Table;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs the benchmarks, each in a JVM of its own, and prints the contenders side by side. */
public final class InProcessSuite {

    private static final String USAGE = """
            Usage: eda-benchmarks/run in-process [options]
              --filter=REGEX     over names such as Memory.ONE_OF_100.eda, in any case (all)
              --list             prints the names
              --warm-up=SECONDS  for each benchmark (3)
              --round=SECONDS    the length of a round (1)
              --rounds=N         timed rounds, of which the median is reported; for start-up, fresh JVMs (3)
              --forks=N          JVMs for each benchmark, whose rounds are pooled (1)
              --profiler=NAME    one of JMH's, such as gc, stack or jfr
              --jvm=ARGUMENT     for the benchmarks' JVMs; repeatable
              --property=KEY=VALUE  a Spring property; repeatable
              --short            a warm-up of 1 s and one round of 0.5 s by default
            """;

    /** One line of the table. The parameter's name is empty if the benchmark has none. */
    private record Row(Class<?> benchmark, String parameter, String value, String label) {

        String name(Library library) {
            return benchmark.getSimpleName() + (value.isEmpty() ? "" : "." + value) + "." + method(library);
        }

        boolean has(Library library) {
            return Arrays.stream(benchmark.getMethods())
                    .anyMatch(method -> method.getName().equals(method(library)));
        }
    }

    private static final List<Row> ROWS = List.of(
            new Row(Memory.class, "scenario", "ONE_LISTENER", "`memory`, typed, one listener, ns"),
            new Row(Memory.class, "scenario", "ONE_OF_100", "`memory`, typed, one listener of 100, ns"),
            new Row(Untyped.class, "scenario", "MAP", "`memory`, a map, ns"),
            new Row(Untyped.class, "scenario", "ENVELOPE", "`memory`, an envelope, ns"),
            new Row(Memory.class, "scenario", "RECORD_200B", "`memory`, nested records of 200 B, ns"),
            new Row(Memory.class, "scenario", "RECORD_100KB", "`memory`, nested records of 100 kB, ns"),
            new Row(Memory.class, "scenario", "MUTABLE_200B", "`memory`, mutable objects of 200 B, ns"),
            new Row(Memory.class, "scenario", "MUTABLE_100KB", "`memory`, mutable objects of 100 kB, ns"),
            new Row(Background.class, "", "", "`executor` beside `@Async`, to completion, ns"),
            new Row(StartUp.class, "listeners", "1", "Start-up with one listener, ms"),
            new Row(StartUp.class, "listeners", "1000", "Start-up with 1,000 listeners, ms"));

    private InProcessSuite() {}

    public static void main(String[] arguments) {
        Options options = Options.checked(USAGE, arguments);
        Pattern filter = Pattern.compile(options.text("filter", ""), Pattern.CASE_INSENSITIVE);
        Table table = new Table(
                Arrays.stream(Library.values()).map(library -> library.title).toList());
        boolean matched = false;
        boolean passed = true;
        for (Row row : ROWS) {
            for (Library library : Library.values()) {
                if (!row.has(library) || !filter.matcher(row.name(library)).find()) {
                    continue;
                }
                matched = true;
                if (options.flag("list")) {
                    System.out.println(row.name(library));
                    continue;
                }
                try {
                    String control =
                            row.benchmark() == Untyped.class ? ROWS.get(0).label() : "";
                    table.add(library.title, new Figure(row.label(), control, measure(row, library, options)));
                } catch (RunnerException e) {
                    System.err.println(row.name(library) + " FAILED: " + e.getMessage());
                    passed = false;
                }
            }
        }
        if (!matched) {
            System.err.println("Nothing matches the filter. --list prints the names.");
        }
        table.print("In process: median times, lower is better; " + Table.platform());
        System.exit(matched && passed ? 0 : 1);
    }

    private static List<Double> measure(Row row, Library library, Options options) throws RunnerException {
        boolean brief = options.flag("short");
        int rounds = options.count("rounds", brief ? 1 : 3);
        int forks = options.count("forks", 1);
        ChainedOptionsBuilder jmh = new OptionsBuilder()
                .include(Pattern.quote(row.benchmark().getName() + "." + method(library)) + "$")
                .jvmArgs("-Xms1g", "-Xmx1g")
                .jvmArgsAppend(options.jvmArguments().toArray(String[]::new))
                .shouldFailOnError(true);
        if (!row.parameter().isEmpty()) {
            jmh.param(row.parameter(), row.value());
        }
        if (!options.text("profiler", "").isEmpty()) {
            jmh.addProfiler(options.text("profiler", ""));
        }
        if (row.benchmark() == StartUp.class) {
            jmh.forks(forks * rounds).warmupIterations(0).measurementIterations(1);
        } else {
            // In two parts, because leaving JMH's loop for the first time throws its compiled code away.
            jmh.forks(forks)
                    .warmupIterations(2)
                    .warmupTime(time(options.seconds("warm-up", brief ? 1 : 3).dividedBy(2)))
                    .measurementIterations(rounds)
                    .measurementTime(time(options.seconds("round", brief ? 0.5 : 1)));
        }
        RunResult result = new Runner(
                        jmh.build(), OutputFormatFactory.createFormatInstance(System.err, VerboseMode.NORMAL))
                .runSingle();
        return result.getBenchmarkResults().stream()
                .flatMap(fork -> fork.getIterationResults().stream())
                .map(round -> round.getPrimaryResult().getScore())
                .toList();
    }

    private static String method(Library library) {
        return library.name().toLowerCase(Locale.ROOT);
    }

    private static TimeValue time(Duration duration) {
        return TimeValue.milliseconds(duration.toMillis());
    }
}
