package dev.eda.testbed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Redis, from the machine's program, syncing every write. */
public final class RedisServer extends BrokerServer {

    private final Path program;
    private final List<String> settings;

    /** Keeps the machine's other users out. */
    private final String password = UUID.randomUUID().toString();

    private RedisServer(Path program, List<String> settings) {
        super("redis");
        this.program = program;
        this.settings = settings;
    }

    /** Starts one, with these lines added to its configuration. */
    public static RedisServer start(List<String> settings) {
        Path program = Prerequisites.find("redis-server", List.of(Path.of("/usr/bin")))
                .orElseThrow(() -> Prerequisites.missing("Redis isn't installed."));
        RedisServer server = new RedisServer(program, settings);
        server.restart();
        return server;
    }

    public static RedisServer start() {
        return start(List.of());
    }

    public String password() {
        return password;
    }

    @Override
    public Map<String, String> properties() {
        return Map.of(
                "spring.data.redis.host", HOST,
                "spring.data.redis.port", Integer.toString(port()),
                "spring.data.redis.password", password);
    }

    @Override
    ProcessBuilder command() throws IOException {
        List<String> lines = new ArrayList<>(List.of(
                "bind " + HOST,
                "port " + port(),
                "requirepass " + password,
                "save \"\"",
                "appendonly yes",
                "appendfsync always"));
        lines.addAll(settings);
        return new ProcessBuilder(
                program.toString(),
                Files.write(folder.path().resolve("redis.conf"), lines).toString());
    }

    @Override
    String readyLine() {
        return "Ready to accept connections";
    }
}
