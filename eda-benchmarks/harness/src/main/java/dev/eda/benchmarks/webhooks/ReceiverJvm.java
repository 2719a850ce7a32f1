package dev.eda.benchmarks.webhooks;

import dev.eda.testbed.Ports;
import java.io.File;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** A contender's running server, on loopback. */
final class ReceiverJvm implements AutoCloseable {

    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final int port = Ports.free();
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Process process;

    /** Returns at once. Without a database's URL, the server has no {@code DataSource}. */
    ReceiverJvm(Receiver receiver, Path home, List<String> jvmArguments, @Nullable String database, Path log)
            throws IOException {
        Path target = home.resolve(receiver.module).resolve("target");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+ExitOnOutOfMemoryError",
                "-Dspring.application.name=benchmark",
                "-Dspring.main.banner-mode=off",
                "-Dlogging.level.root=warn",
                "-Dspring.datasource.hikari.maximum-pool-size=20"));
        if (database == null) {
            command.add(
                    "-Dspring.autoconfigure.exclude=org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration");
        }
        command.addAll(jvmArguments);
        command.addAll(List.of(
                "-cp",
                target.resolve("classes")
                        + File.pathSeparator
                        + Files.readString(target.resolve("class-path")).strip(),
                receiver.mainClass,
                "--server.address=127.0.0.1",
                "--server.port=" + port));
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        if (database != null) {
            builder.environment().put("SPRING_DATASOURCE_URL", database);
        }
        process = builder.start();
    }

    URI uri(String path) {
        return URI.create("http://127.0.0.1:" + port + path);
    }

    void awaitStart() throws IOException, InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            try {
                handled(0);
                return;
            } catch (ConnectException e) {
                Assert.state(System.nanoTime() - deadline < 0, "The server didn't start");
                Thread.sleep(100);
            }
        }
    }

    /** Waits until that many events are handled, and then until no more come. */
    Handled.Count drain(int firstId, long events, Duration quiet) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            Handled.Count count = handled(firstId);
            if (count.events() >= events && System.currentTimeMillis() - count.lastAt() > quiet.toMillis()) {
                return count;
            }
            Assert.state(
                    System.nanoTime() - deadline < 0, "Only " + count.events() + " of " + events + " were handled");
            Thread.sleep(100);
        }
    }

    private Handled.Count handled(int firstId) throws IOException, InterruptedException {
        Assert.state(process.isAlive(), "The server has ended");
        HttpRequest request = HttpRequest.newBuilder(uri("/handled?from=" + firstId))
                .timeout(PATIENCE)
                .build();
        return Handled.Count.parse(
                http.send(request, HttpResponse.BodyHandlers.ofString()).body());
    }

    /** Gently at first, so that a flight recording is written. The handle leaves open the input that the JVM watches. */
    @Override
    public void close() {
        process.toHandle().destroy();
        process.onExit().completeOnTimeout(process, 30, TimeUnit.SECONDS).join();
        process.destroyForcibly();
    }
}
