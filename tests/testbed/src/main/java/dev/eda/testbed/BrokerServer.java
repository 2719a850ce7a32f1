package dev.eda.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A private message broker on loopback, which syncs what it confirms as far as the product can. It doesn't outlive the
 * JVM. Without the program, starting one skips or fails the calling test, as {@link DatabaseServer} does.
 */
public abstract sealed class BrokerServer implements AutoCloseable
        permits KafkaServer, NatsServer, RabbitServer, RedisServer {

    public static final String HOST = "127.0.0.1";

    private static final Map<String, BrokerServer> shared = new HashMap<>();

    final TempFolder folder;
    private final String provider;
    private final int port = Ports.free();
    private @Nullable Subprocess process;
    private int starts;

    BrokerServer(String provider) {
        this.provider = provider;
        try {
            folder = new TempFolder(provider);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts one that the caller may kill, and should close: {@code kafka}, {@code rabbitmq}, {@code redis} or {@code nats}. */
    public static BrokerServer start(String provider) {
        return switch (provider) {
            case "kafka" -> KafkaServer.start();
            case "rabbitmq" -> RabbitServer.start();
            case "redis" -> RedisServer.start();
            case "nats" -> NatsServer.start();
            default -> throw new IllegalArgumentException("No such broker: " + provider);
        };
    }

    /** This JVM's shared one. Give each test a namespace of its own, and don't stop it. */
    public static synchronized BrokerServer shared(String provider) {
        return shared.computeIfAbsent(provider, BrokerServer::start);
    }

    /** The value of {@code eda.provider}. */
    public String provider() {
        return provider;
    }

    public int port() {
        return port;
    }

    /** Spring Boot's properties for connecting to it. */
    public abstract Map<String, String> properties();

    /** Writes the configuration, and returns what runs the server in the foreground. */
    abstract ProcessBuilder command() throws IOException;

    /** What the server prints once it takes connections. */
    abstract String readyLine();

    /** Sends SIGKILL, and waits until the server is dead. */
    public synchronized void kill() {
        if (process != null) {
            process.kill();
        }
    }

    /** Starts the server with the same port and data, and waits for it. One that runs is killed first. */
    public synchronized void restart() {
        startAll(List.of(this));
    }

    /** A cluster's nodes wait for each other, so all are launched before any is awaited. */
    static <S extends BrokerServer> List<S> startAll(List<S> servers) {
        List<Subprocess> started = servers.stream().map(BrokerServer::launch).toList();
        for (int i = 0; i < servers.size(); i++) {
            Subprocess process = started.get(i);
            BrokerServer server = servers.get(i);
            process.await(server.provider + " to start", () -> process.output().contains(server.readyLine()));
        }
        return servers;
    }

    private synchronized Subprocess launch() {
        kill();
        try {
            process = run(command(), "server-" + ++starts);
            return process;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Subprocess run(ProcessBuilder command, String logName) throws IOException {
        Path path = folder.path();
        return new Subprocess(command.directory(path.toFile()), path.resolve(logName + ".log"), "KILL");
    }

    @Override
    public void close() {
        kill();
        folder.close();
    }
}
