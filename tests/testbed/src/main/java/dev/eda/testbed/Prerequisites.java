package dev.eda.testbed;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** Finds the programs that a test needs, and decides what becomes of the test without them. */
final class Prerequisites {

    private static final String REQUIRE = "EDA_TEST_REQUIRE_SERVERS";

    /** Surefire sends System.err to a file, but passes the process's own stream on to Maven's output. */
    private static final PrintStream CONSOLE =
            new PrintStream(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8);

    private static final Set<String> reported = ConcurrentHashMap.newKeySet();

    private Prerequisites() {}

    /** Looks on the PATH first, then in the given folders. */
    static Optional<Path> find(String program, List<Path> folders) {
        Stream<Path> path = Arrays.stream(
                        System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .filter(folder -> !folder.isEmpty())
                .map(folder -> new File(folder, program))
                .filter(File::isFile)
                .map(File::toPath);
        return Stream.concat(path, folders.stream().map(folder -> folder.resolve(program)))
                .filter(Files::isExecutable)
                .map(Path::toAbsolutePath)
                .findFirst();
    }

    /** The exception that skips the calling test, or that fails it where skipping is forbidden. */
    static RuntimeException missing(String reason) {
        if (Boolean.parseBoolean(System.getenv(REQUIRE))) {
            return new IllegalStateException(REQUIRE + " forbids skipping this test: " + reason);
        }
        if (reported.add(reason)) {
            CONSOLE.println("[WARNING] Skipping tests: " + reason);
        }
        return new TestAbortedException(reason);
    }
}
