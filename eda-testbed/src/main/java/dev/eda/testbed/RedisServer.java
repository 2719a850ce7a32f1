package dev.eda.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/**
 * A private Redis that keeps nothing on disk. It is started from the machine's program, and doesn't outlive the JVM.
 * Without the program, {@link #start} skips or fails the calling test, as {@link DatabaseServer} does.
 */
public final class RedisServer implements AutoCloseable {

    public static final String HOST = "127.0.0.1";

    private final TempFolder folder;
    private final int port = Ports.free();

    /** Keeps the machine's other users out. */
    private final String password = UUID.randomUUID().toString();

    private final Subprocess process;

    private RedisServer(Path program) throws IOException {
        folder = new TempFolder("redis");
        Path settings = Files.write(
                folder.path().resolve("redis.conf"),
                List.of("bind " + HOST, "port " + port, "requirepass " + password, "save \"\""));
        ProcessBuilder builder = new ProcessBuilder(program.toString(), settings.toString())
                .directory(folder.path().toFile());
        process = new Subprocess(builder, folder.path().resolve("server.log"), "KILL");
    }

    /** Returns once the server accepts connections. The caller should close it. */
    public static RedisServer start() {
        Path program = Prerequisites.find("redis-server", List.of(Path.of("/usr/bin")))
                .orElseThrow(() -> Prerequisites.missing("Redis isn't installed."));
        try {
            RedisServer server = new RedisServer(program);
            server.process.await(
                    "Redis to accept connections",
                    () -> server.process.output().contains("Ready to accept connections"));
            return server;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public int port() {
        return port;
    }

    public String password() {
        return password;
    }

    @Override
    public void close() {
        process.stop();
        folder.close();
    }
}
