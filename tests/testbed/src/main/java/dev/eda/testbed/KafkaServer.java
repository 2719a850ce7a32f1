package dev.eda.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One Kafka node, run from {@code org.apache.kafka:kafka_2.13}, which the caller must have on its class path. */
public final class KafkaServer extends BrokerServer {

    private static final List<String> FOR_TESTS = ChildJvm.quickStart("-Xmx512m");

    private final List<Integer> controllerPorts;
    private final int index;
    private final List<String> jvmArgs;
    private final List<String> more;
    private final int advertisedPort;

    private KafkaServer(
            List<Integer> controllerPorts, int index, List<String> jvmArgs, List<String> more, IntUnaryOperator proxy) {
        super("kafka");
        this.controllerPorts = controllerPorts;
        this.index = index;
        this.jvmArgs = jvmArgs;
        this.more = more;
        this.advertisedPort = proxy.applyAsInt(port());
    }

    /** For tests, and not for measuring. */
    public static KafkaServer start() {
        return startWith(List.of());
    }

    public static KafkaServer start(List<String> jvmArgs) {
        return start(1, jvmArgs, List.of(), IntUnaryOperator.identity()).get(0);
    }

    /** Starts one, with these lines added to its configuration. */
    public static KafkaServer startWith(List<String> settings) {
        return start(1, FOR_TESTS, settings, IntUnaryOperator.identity()).get(0);
    }

    /** One that tells its clients to connect to a proxy. The function gets the server's port, and returns the proxy's. */
    public static KafkaServer startBehind(IntUnaryOperator proxy) {
        return start(1, FOR_TESTS, List.of(), proxy).get(0);
    }

    /** Starts three nodes, each of which is a broker and a controller. */
    public static List<KafkaServer> startCluster() {
        return start(3, FOR_TESTS, List.of("offsets.topic.replication.factor=3"), IntUnaryOperator.identity());
    }

    private static List<KafkaServer> start(
            int size, List<String> jvmArgs, List<String> settings, IntUnaryOperator proxy) {
        List<Integer> controllerPorts = Stream.generate(Ports::free).limit(size).toList();
        return startAll(IntStream.range(0, size)
                .mapToObj(index -> new KafkaServer(controllerPorts, index, jvmArgs, settings, proxy).formatted())
                .toList());
    }

    private KafkaServer formatted() {
        try {
            Subprocess format = run(
                    java("kafka.tools.StorageTool", "format", "--cluster-id", "eda-test-cluster-0000w", "--config"),
                    "format");
            if (format.awaitExit() != 0) {
                throw format.failure("Could not create a data directory for Kafka");
            }
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String address() {
        return HOST + ":" + port();
    }

    @Override
    public Map<String, String> properties() {
        return Map.of("spring.kafka.bootstrap-servers", address());
    }

    @Override
    ProcessBuilder command() throws IOException {
        return java("kafka.Kafka");
    }

    @Override
    String readyLine() {
        return "Kafka Server started";
    }

    /** Both programs take the configuration file last. */
    private ProcessBuilder java(String main, String... args) throws IOException {
        Path logging = Files.writeString(folder.path().resolve("logback.xml"), """
                <configuration>
                  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
                    <encoder><pattern>%d %level %logger %msg%n</pattern></encoder>
                  </appender>
                  <logger name="kafka.server.KafkaRaftServer" level="INFO"/>
                  <root level="WARN"><appender-ref ref="out"/></root>
                </configuration>
                """);
        String controller = HOST + ":" + controllerPorts.get(index);
        String voters = IntStream.range(0, controllerPorts.size())
                .mapToObj(node -> (node + 1) + "@" + HOST + ":" + controllerPorts.get(node))
                .collect(Collectors.joining(","));
        Path settings = Files.write(
                folder.path().resolve("server.properties"),
                List.of(
                        "process.roles=broker,controller",
                        "node.id=" + (index + 1),
                        "controller.quorum.voters=" + voters,
                        "controller.listener.names=CONTROLLER",
                        "listeners=PLAINTEXT://" + address() + ",CONTROLLER://" + controller,
                        "advertised.listeners=PLAINTEXT://" + HOST + ":" + advertisedPort,
                        "log.dirs=data",
                        "offsets.topic.replication.factor=1",
                        "offsets.topic.num.partitions=1",
                        "transaction.state.log.replication.factor=1",
                        "transaction.state.log.min.isr=1",
                        "transaction.state.log.num.partitions=1",
                        "group.initial.rebalance.delay.ms=0",
                        "auto.create.topics.enable=false",
                        // A killed node may register again only once its last session has run out.
                        "broker.heartbeat.interval.ms=500",
                        "broker.session.timeout.ms=3000"));
        Files.write(settings, more, StandardOpenOption.APPEND);
        List<String> options = new ArrayList<>(jvmArgs);
        options.add("-Dlogback.configurationFile=" + logging);
        List<String> command = ChildJvm.command(ChildJvm.absoluteClassPath(), main, options, args);
        command.add(settings.toString());
        return new ProcessBuilder(command);
    }
}
