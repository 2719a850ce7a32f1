package dev.eda.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;

/** A process that writes to a log file and doesn't outlive this JVM. */
final class Subprocess {

    /** Long enough for a Spring Boot application to start on a busy two-core machine. */
    private static final Duration TIMEOUT = Duration.ofMinutes(4);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(20);
    private static final int TAIL_CHARS = 8_000;

    private final Process process;
    private final Path log;
    private final String stopSignal;

    /** The stop signal, such as {@code KILL}, has to end the process promptly whatever it is doing. */
    Subprocess(ProcessBuilder builder, Path log, String stopSignal) throws IOException {
        this.log = log;
        this.stopSignal = stopSignal;
        process = builder.redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(log.toFile()))
                .start();
        AfterExit stop = new AfterExit("kill -s " + stopSignal + " \"$1\"", Long.toString(process.pid()));
        // Once the process has ended, its id may be given to another.
        var unused = process.onExit().thenRun(stop::cancel);
    }

    boolean isAlive() {
        return process.isAlive();
    }

    long pid() {
        return process.pid();
    }

    String output() {
        try {
            // Unlike Files.readString, this accepts a log that ends in the middle of a character.
            return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits for a condition that only the running process can bring about. */
    void await(String what, BooleanSupplier condition) {
        poll(what, () -> {
            // Read first, so that what the process did just before it ended still counts.
            boolean alive = process.isAlive();
            boolean met = condition.getAsBoolean();
            if (!met && !alive) {
                throw failure("The process exited with code " + process.exitValue() + " while waiting for " + what);
            }
            return met;
        });
    }

    int awaitExit() {
        poll("the process to exit", () -> !process.isAlive());
        return process.exitValue();
    }

    /** Does nothing if the process has ended. */
    void signal(String name) {
        if (!process.isAlive()) {
            return;
        }
        try {
            Process kill = new ProcessBuilder("sh", "-c", "kill -s " + name + " " + process.pid()).start();
            if (kill.onExit().join().exitValue() != 0 && process.toHandle().isAlive()) {
                throw failure("Could not send SIG" + name);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends SIGKILL to the process and its descendants, and waits until they are dead. */
    void kill() {
        if (!process.isAlive()) {
            return;
        }
        // Stopped, it can neither start another child nor react to the death of one.
        signal("STOP");
        List<ProcessHandle> descendants = process.descendants().toList();
        descendants.forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
        awaitExit();
        poll("its descendants to die", () -> descendants.stream().allMatch(Subprocess::isDead));
    }

    void stop() {
        signal(stopSignal);
        awaitExit();
    }

    AssertionError failure(String message) {
        String output = output();
        return new AssertionError(
                message + ". Its output ends with:\n" + output.substring(Math.max(0, output.length() - TAIL_CHARS)));
    }

    /** In a container nothing may reap an orphan. Java calls such a zombie alive, but finds no command for it. */
    private static boolean isDead(ProcessHandle handle) {
        return !handle.isAlive() || handle.info().command().isEmpty();
    }

    private void poll(String what, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > TIMEOUT.toNanos()) {
                throw failure("Waited " + TIMEOUT.toSeconds() + " s in vain for " + what);
            }
            try {
                Thread.sleep(POLL_INTERVAL.toMillis());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw failure("Interrupted while waiting for " + what);
            }
        }
    }
}
