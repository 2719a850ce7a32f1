package dev.eda.testbed;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A second JVM on the test's class path, for tests of crashes, pauses and shutdown. It ends with the test's JVM, even
 * if that is killed. Every wait fails after two minutes with the end of the child's output.
 */
public final class ChildJvm implements AutoCloseable {

    /** A test's JVM gains more from a quick start than from the best compiler, or from verifying what javac wrote. */
    private static final List<String> QUICK_START = List.of(
            "-XX:TieredStopAtLevel=1",
            // The first flag shrinks the code cache to 48 MB, and a JVM that fills it stops compiling.
            "-XX:ReservedCodeCacheSize=240m",
            "-XX:+UseSerialGC",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-BytecodeVerificationRemote",
            "-XX:-PrintWarnings");

    private final TempFolder folder;
    private final Subprocess process;

    private ChildJvm(List<String> command) throws IOException {
        folder = new TempFolder("jvm");
        process = new Subprocess(new ProcessBuilder(command), folder.path().resolve("output.log"), "KILL");
    }

    /** Arguments for a JVM that mostly starts up, and then these. */
    public static List<String> quickStart(String... more) {
        return Stream.concat(QUICK_START.stream(), Stream.of(more)).toList();
    }

    /** Starts the class's {@code main} method in the test's working directory, and returns at once. */
    public static ChildJvm start(Class<?> main, List<String> jvmArgs, String... args) {
        return start(System.getProperty("java.class.path"), main, jvmArgs, args);
    }

    /** The same, without the class path's entries in which the pattern is found. */
    public static ChildJvm startWithout(Pattern entries, Class<?> main, String... args) {
        String classPath = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getProperty("java.class.path"))
                .filter(entries.asPredicate().negate())
                .collect(Collectors.joining(File.pathSeparator));
        return start(classPath, main, QUICK_START, args);
    }

    private static ChildJvm start(String classPath, Class<?> main, List<String> jvmArgs, String... args) {
        try {
            return new ChildJvm(command(classPath, main.getName(), jvmArgs, args));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** This JVM's class path, for a child with another working directory. */
    static String absoluteClassPath() {
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getProperty("java.class.path"))
                .map(entry -> new File(entry).getAbsolutePath())
                .collect(Collectors.joining(File.pathSeparator));
    }

    static List<String> command(String classPath, String main, List<String> jvmArgs, String... args) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        // Output is read as UTF-8. Java 17 takes the first property for it, later versions the other two.
        command.addAll(List.of("-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-Dstderr.encoding=UTF-8"));
        command.addAll(jvmArgs);
        command.addAll(List.of("-cp", classPath, main));
        command.addAll(List.of(args));
        return command;
    }

    /** Waits until the output contains the text, and fails as soon as the child has exited without printing it. */
    public void awaitOutput(String text) {
        process.await("the output \"" + text + "\"", () -> output().contains(text));
    }

    /** Standard output and standard error so far. Available until {@link #close()}. */
    public String output() {
        return process.output();
    }

    /** Sends SIGKILL and waits for the child's death. */
    public void kill() {
        process.kill();
    }

    /** Sends SIGTERM, waits, and returns the exit code: 143 after an ordinary shutdown. Thaw a frozen child first. */
    public int terminate() {
        process.signal("TERM");
        return process.awaitExit();
    }

    /** Waits for the child to end by itself, and returns the exit code. */
    public int awaitExit() {
        return process.awaitExit();
    }

    /** Sends SIGSTOP: the child keeps its connections but does nothing, as in a long pause for garbage collection. */
    public void freeze() {
        process.signal("STOP");
    }

    /** Sends SIGCONT. */
    public void thaw() {
        process.signal("CONT");
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public long pid() {
        return process.pid();
    }

    /** Kills the child if it still runs, and deletes its output. */
    @Override
    public void close() {
        process.kill();
        folder.close();
    }
}
