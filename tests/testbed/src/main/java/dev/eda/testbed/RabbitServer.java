package dev.eda.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One RabbitMQ node, from the machine's programs, with a port mapper for its cluster alone. */
public final class RabbitServer extends BrokerServer {

    public static final String USER = "eda";

    private final Path program;
    private final List<String> settings;
    private final int distributionPort = Ports.free();
    private final String node = "eda" + port() + "@localhost";
    private final int mapperPort;
    private final String password;

    /** Null for a node that has joined another's cluster, and uses that one's. */
    private final @Nullable Subprocess mapper;

    private RabbitServer(Path program, Path epmd, List<String> settings) throws IOException {
        super("rabbitmq");
        this.program = program;
        this.settings = settings;
        this.mapperPort = Ports.free();
        this.password = UUID.randomUUID().toString();
        this.mapper = run(
                new ProcessBuilder(epmd.toString(), "-address", HOST, "-port", Integer.toString(mapperPort)), "epmd");
    }

    private RabbitServer(RabbitServer first) {
        super("rabbitmq");
        this.program = first.program;
        this.settings = Stream.concat(
                        first.settings.stream(),
                        Stream.of(
                                "cluster_formation.peer_discovery_backend = classic_config",
                                "cluster_formation.classic_config.nodes.1 = " + first.node,
                                "cluster_formation.classic_config.nodes.2 = " + node))
                .toList();
        this.mapperPort = first.mapperPort;
        this.password = first.password;
        this.mapper = null;
    }

    /** Starts another node, which joins this one's cluster. Close it before this one. */
    public RabbitServer addNode() {
        RabbitServer added = new RabbitServer(this);
        added.restart();
        return added;
    }

    /** Runs {@code rabbitmqctl} on this node, and returns its output. */
    public String control(String... arguments) {
        try {
            Subprocess control = run(
                    withEnvironment(new ProcessBuilder(Stream.concat(
                                    Stream.of(program.resolveSibling("rabbitmqctl")
                                            .toString()),
                                    Stream.of(arguments))
                            .toList())),
                    "control-" + UUID.randomUUID());
            if (control.awaitExit() != 0) {
                throw control.failure("rabbitmqctl failed");
            }
            return control.output();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static RabbitServer start() {
        return start(List.of());
    }

    /** Starts one, with these lines added to its configuration. */
    public static RabbitServer start(List<String> settings) {
        // The program on Debian's PATH is a wrapper that changes the user and drops the environment.
        Optional<Path> program = Optional.of(Path.of("/usr/lib/rabbitmq/bin/rabbitmq-server"))
                .filter(Files::isExecutable)
                .or(() -> Prerequisites.find("rabbitmq-server", List.of()));
        Optional<Path> epmd = Prerequisites.find("epmd", List.of());
        if (program.isEmpty() || epmd.isEmpty()) {
            throw Prerequisites.missing("RabbitMQ isn't installed.");
        }
        try {
            RabbitServer server = new RabbitServer(program.get(), epmd.get(), settings);
            server.restart();
            return server;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String password() {
        return password;
    }

    @Override
    public Map<String, String> properties() {
        return Map.of(
                "spring.rabbitmq.host", HOST,
                "spring.rabbitmq.port", Integer.toString(port()),
                "spring.rabbitmq.username", USER,
                "spring.rabbitmq.password", password);
    }

    @Override
    ProcessBuilder command() throws IOException {
        return withEnvironment(new ProcessBuilder(program.toString()));
    }

    private ProcessBuilder withEnvironment(ProcessBuilder command) throws IOException {
        Path home = folder.path();
        // A cluster's nodes know each other by this secret, which only its owner may read.
        Files.setPosixFilePermissions(
                Files.writeString(home.resolve(".erlang.cookie"), password),
                PosixFilePermissions.fromString("rw-------"));
        List<String> lines = new ArrayList<>(List.of(
                "listeners.tcp.default = " + HOST + ":" + port(),
                "default_user = " + USER,
                "default_pass = " + password));
        lines.addAll(settings);

        Map<String, String> environment = command.environment();
        environment.put("HOME", home.toString());
        environment.put("ERL_EPMD_PORT", Integer.toString(mapperPort));
        environment.put("ERL_EPMD_ADDRESS", HOST);
        environment.put("RABBITMQ_NODENAME", node);
        environment.put("RABBITMQ_DIST_PORT", Integer.toString(distributionPort));
        environment.put("RABBITMQ_CONF_ENV_FILE", home.resolve("none").toString());
        environment.put(
                "RABBITMQ_CONFIG_FILE",
                Files.write(home.resolve("rabbitmq.conf"), lines).toString());
        environment.put(
                "RABBITMQ_ENABLED_PLUGINS_FILE",
                Files.writeString(home.resolve("plugins"), "[].").toString());
        environment.put("RABBITMQ_MNESIA_BASE", home.resolve("data").toString());
        environment.put("RABBITMQ_LOG_BASE", home.toString());
        environment.put("RABBITMQ_LOGS", "-");
        // With this set, the script replaces itself with the server, so that signals reach it.
        environment.put("RUNNING_UNDER_SYSTEMD", "true");
        environment.put(
                "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS",
                "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdcpu none +sbwtdio none");
        return command;
    }

    @Override
    String readyLine() {
        return "Server startup complete";
    }

    @Override
    public void close() {
        if (mapper != null) {
            mapper.kill();
        }
        super.close();
    }
}
