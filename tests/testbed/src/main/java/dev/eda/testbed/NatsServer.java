package dev.eda.testbed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** NATS with JetStream, from the machine's program. */
public final class NatsServer extends BrokerServer {

    public static final String USER = "eda";

    private final Path program;
    private final List<String> settings;
    private final String password;

    private NatsServer(List<String> settings, String password) {
        super("nats");
        this.program = Prerequisites.find("nats-server", List.of(Path.of("/usr/sbin")))
                .orElseThrow(() -> Prerequisites.missing("NATS isn't installed."));
        this.settings = settings;
        this.password = password;
    }

    /** Starts one, with these lines added to its configuration. */
    public static NatsServer start(List<String> settings) {
        NatsServer server = new NatsServer(settings, UUID.randomUUID().toString());
        server.restart();
        return server;
    }

    public static NatsServer start() {
        return start(List.of("max_payload: 8MB"));
    }

    /** Starts three nodes. */
    public static List<NatsServer> startCluster() {
        String password = UUID.randomUUID().toString();
        List<String> peers =
                Stream.generate(() -> HOST + ":" + Ports.free()).limit(3).toList();
        String routes = peers.stream().map(peer -> "\"nats://" + peer + "\"").collect(Collectors.joining(", "));
        return startAll(peers.stream()
                .map(peer -> new NatsServer(
                        List.of("cluster { name: eda, listen: \"" + peer + "\", routes: [" + routes + "] }"), password))
                .toList());
    }

    public String password() {
        return password;
    }

    @Override
    public Map<String, String> properties() {
        return Map.of(
                "eda.nats.url",
                "nats://" + HOST + ":" + port(),
                "eda.nats.username",
                USER,
                "eda.nats.password",
                password);
    }

    @Override
    ProcessBuilder command() throws IOException {
        List<String> lines = new ArrayList<>(List.of(
                "listen: " + HOST + ":" + port(),
                "server_name: n" + port(),
                "authorization { user: " + USER + ", password: \"" + password + "\" }",
                "jetstream { store_dir: data }"));
        lines.addAll(settings);
        return new ProcessBuilder(
                program.toString(),
                "--config",
                Files.write(folder.path().resolve("nats.conf"), lines).toString());
    }

    @Override
    String readyLine() {
        return "Server is ready";
    }
}
