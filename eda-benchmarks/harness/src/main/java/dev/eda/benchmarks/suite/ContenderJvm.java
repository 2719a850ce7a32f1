package dev.eda.benchmarks.suite;

import dev.eda.benchmarks.report.Figure;
import dev.eda.benchmarks.report.Options;
import dev.eda.benchmarks.report.Table;
import dev.eda.benchmarks.workload.Jvm;
import dev.eda.benchmarks.workload.Server;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A contender's JVM, whose figures go into a table and whose other output goes into a log.
 *
 * @param title its column in the table
 * @param module whose class path it has
 */
public record ContenderJvm(String title, String module, String logName) {

    /** Named, because the JVM's own choice depends on the machine. */
    private static final List<String> HEAP = List.of("-Xms1g", "-Xmx1g");

    /**
     * Returns whether it succeeded.
     *
     * @param program the main class and its arguments
     */
    public boolean run(Options options, List<String> program, Map<String, String> environment, Table table)
            throws IOException, InterruptedException {
        Path home = Path.of(System.getProperty("benchmarks.home"));
        List<String> command = new ArrayList<>(HEAP);
        command.addAll(options.jvmArguments());
        command.addAll(List.of("-cp", classPath(home)));
        command.addAll(program);

        Path logFile = Files.createDirectories(home.resolve("target")).resolve(logName + ".log");
        System.err.println(title + " is running, and logs to " + logFile);
        try (PrintWriter log = new PrintWriter(Files.newBufferedWriter(logFile), true)) {
            boolean passed = Jvm.run(command, environment, figure -> record(table, figure), line -> log(log, line));
            if (!passed) {
                System.err.println(title + " FAILED: see " + logFile);
            }
            return passed;
        }
    }

    /** Is the whole of a suite that has no peer: it starts PostgreSQL, runs the main class, and prints the table. */
    void runAloneAndExit(String heading, String mainClass, String[] arguments)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(mainClass));
        command.addAll(List.of(arguments));
        Table table = new Table(List.of(title));
        boolean passed;
        try (Servers servers = new Servers()) {
            servers.start(Server.POSTGRES);
            passed = run(new Options(arguments), command, servers.environment(), table);
        }
        table.print(heading + ": " + Table.platform());
        System.exit(passed ? 0 : 1);
    }

    private String classPath(Path home) throws IOException {
        Path target = home.resolve(module).resolve("target");
        return target.resolve("classes")
                + File.pathSeparator
                + Files.readString(target.resolve("class-path")).strip();
    }

    private static void log(PrintWriter log, String line) {
        log.println(line);
        if (line.startsWith(Jvm.PROGRESS)) {
            System.err.println("  " + line.substring(Jvm.PROGRESS.length()));
        }
    }

    private void record(Table table, Figure figure) {
        table.add(title, figure);
        System.err.println("  " + figure.label() + ": "
                + figure.samples().stream()
                        .map(sample -> String.format(Locale.ROOT, "%.2f", sample))
                        .toList());
    }
}
