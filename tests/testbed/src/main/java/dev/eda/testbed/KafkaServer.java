package dev.eda.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/** One Kafka node, run from {@code org.apache.kafka:kafka_2.13}, which the caller must have on its class path. */
public final class KafkaServer extends BrokerServer {

    private final int controllerPort = Ports.free();
    private final List<String> jvmArgs;

    private final int advertisedPort;

    private KafkaServer(List<String> jvmArgs, IntUnaryOperator proxy) {
        super("kafka");
        this.advertisedPort = proxy.applyAsInt(port());
        this.jvmArgs = jvmArgs;
    }

    /** For tests, and not for measuring. */
    public static KafkaServer start() {
        return start(ChildJvm.quickStart("-Xmx512m"));
    }

    public static KafkaServer start(List<String> jvmArgs) {
        return start(new KafkaServer(jvmArgs, IntUnaryOperator.identity()));
    }

    /** One that tells its clients to connect to a proxy. The function gets the server's port, and returns the proxy's. */
    public static KafkaServer startBehind(IntUnaryOperator proxy) {
        return start(new KafkaServer(ChildJvm.quickStart("-Xmx512m"), proxy));
    }

    private static KafkaServer start(KafkaServer server) {
        try {
            Subprocess format = server.run(
                    server.java(
                            "kafka.tools.StorageTool", "format", "--cluster-id", "eda-test-cluster-0000w", "--config"),
                    "format");
            if (format.awaitExit() != 0) {
                throw format.failure("Could not create a data directory for Kafka");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.restart();
        return server;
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
        String controller = HOST + ":" + controllerPort;
        Path settings = Files.write(
                folder.path().resolve("server.properties"),
                List.of(
                        "process.roles=broker,controller",
                        "node.id=1",
                        "controller.quorum.voters=1@" + controller,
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
        List<String> options = new ArrayList<>(jvmArgs);
        options.add("-Dlogback.configurationFile=" + logging);
        List<String> command = ChildJvm.command(ChildJvm.absoluteClassPath(), main, options, args);
        command.add(settings.toString());
        return new ProcessBuilder(command);
    }
}
