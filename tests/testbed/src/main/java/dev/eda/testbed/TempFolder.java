package dev.eda.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A folder that is deleted when it is closed, or else when this JVM is gone. */
final class TempFolder implements AutoCloseable {

    private final Path path;
    private final AfterExit deletion;

    TempFolder(String name) throws IOException {
        if (Prerequisites.find("sh", List.of()).isEmpty()) {
            throw Prerequisites.missing("starting and signalling processes needs a POSIX system with sh on the PATH.");
        }
        path = Files.createTempDirectory("eda-" + name + "-").toAbsolutePath();
        // The first attempt can race with the last writes of a server that is being stopped.
        deletion = new AfterExit("rm -rf \"$1\" || { sleep 1; rm -rf \"$1\"; }", path.toString());
    }

    Path path() {
        return path;
    }

    @Override
    public void close() {
        if (Files.exists(path)) {
            try (Stream<Path> files = Files.walk(path)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        deletion.cancel();
    }
}
