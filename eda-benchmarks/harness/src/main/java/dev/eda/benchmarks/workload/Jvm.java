package dev.eda.benchmarks.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.benchmarks.report.Figure;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Runs a child JVM to its end. */
public final class Jvm {

    /** A child starts a line with this to have it shown while the suite runs, and not only logged. */
    public static final String PROGRESS = "PROGRESS\t";

    private Jvm() {}

    /**
     * Passes on each figure as the child prints it, and every other line to the log.
     *
     * @param arguments what follows {@code java}
     * @return whether the child succeeded
     */
    public static boolean run(
            List<String> arguments, Map<String, String> environment, Consumer<Figure> figures, Consumer<String> log)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(environment);
        Process process = builder.start();
        try (BufferedReader output = process.inputReader(UTF_8)) {
            output.lines().forEach(line -> Figure.parse(line).ifPresentOrElse(figures, () -> log.accept(line)));
            return process.waitFor() == 0;
        } finally {
            process.destroyForcibly();
        }
    }

    /** A parent's death closes this JVM's standard input, however it dies. */
    public static void endWithParent() {
        Thread watcher = new Thread(() -> {
            try {
                System.in.transferTo(OutputStream.nullOutputStream());
            } catch (IOException e) {
                System.err.println("Lost the parent: " + e);
            }
            Runtime.getRuntime().halt(1);
        });
        watcher.setDaemon(true);
        watcher.start();
    }
}
