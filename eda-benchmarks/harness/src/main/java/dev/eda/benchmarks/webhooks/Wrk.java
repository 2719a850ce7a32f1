package dev.eda.benchmarks.webhooks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.Assert;

/** Runs wrk, on one thread, with deliveries that are signed beforehand. */
final class Wrk {

    /** What the script printed, by name. */
    record Result(Map<String, Double> values, long startedAt) {

        long count(String name) {
            return Math.round(values.getOrDefault(name, 0.0));
        }

        long answered(int status) {
            return count("status" + status);
        }

        double perSecond(int status) {
            return answered(status) * 1e6 / count("micros");
        }
    }

    private final Deliveries deliveries;
    private final Path script;
    private final Path start;
    private final Path signatures;

    Wrk(Deliveries deliveries, Path folder) throws IOException {
        this.deliveries = deliveries;
        this.script = folder.resolve("deliveries.lua");
        this.start = folder.resolve("body-start");
        this.signatures = folder.resolve("signatures");
        Files.write(script, new ClassPathResource("deliveries.lua", Wrk.class).getContentAsByteArray());
        deliveries.writeStart(start);
    }

    static boolean isInstalled() throws InterruptedException {
        try {
            new ProcessBuilder("wrk", "--version").start().waitFor();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    Result send(URI uri, int connections, int seconds, int firstId, int supply)
            throws IOException, InterruptedException {
        deliveries.sign(firstId, supply, signatures);
        long startedAt = System.currentTimeMillis();
        Process process = new ProcessBuilder(
                        "wrk",
                        "--threads=1",
                        "--connections=" + connections,
                        "--duration=" + seconds + "s",
                        "--timeout=30s",
                        "--script=" + script,
                        uri.toString(),
                        start.toString(),
                        signatures.toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        Assert.state(process.waitFor() == 0 && output.contains("replies="), "wrk failed: " + output);
        Files.delete(signatures);
        return new Result(
                output.lines()
                        .filter(line -> line.matches("\\w+=[\\d.]+"))
                        .map(line -> line.split("=", 2))
                        .collect(Collectors.toMap(pair -> pair[0], pair -> Double.valueOf(pair[1]))),
                startedAt);
    }
}
