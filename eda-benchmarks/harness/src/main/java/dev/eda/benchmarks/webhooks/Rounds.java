package dev.eda.benchmarks.webhooks;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.springframework.util.Assert;

/** Loads one server, round after round, and checks that each reply and each event is accounted for. */
final class Rounds {

    /** Rates are per second. The listener's runs from the start of the load to its last event. */
    record Round(double requests, double p99Millis, double handled, double turnedAway) {}

    private final ReceiverJvm server;
    private final Traffic traffic;
    private final boolean listens;
    private final Wrk wrk;
    private int nextId;
    private double bestRate = 5_000;

    Rounds(ReceiverJvm server, Traffic traffic, boolean listens, Path folder) throws IOException {
        this.server = server;
        this.traffic = traffic;
        this.listens = listens;
        this.wrk = new Wrk(
                new Deliveries(traffic.bytes, traffic == Traffic.REFUSALS ? "whsec_wrong" : Deliveries.SECRET), folder);
    }

    void warmUp(Duration time, int roundSeconds) throws IOException, InterruptedException {
        for (long left = time.toSeconds(); left > 0; left -= 2L * roundSeconds) {
            run((int) Math.min(left, 2L * roundSeconds), false);
        }
    }

    Round measure(int seconds) throws IOException, InterruptedException {
        return run(seconds, true);
    }

    private Round run(int seconds, boolean timed) throws IOException, InterruptedException {
        int firstId = nextId;
        int supply = (int) (4 * bestRate * seconds);
        nextId += supply;
        Wrk.Result result = wrk.send(server.uri("/webhooks/stripe"), traffic.connections(), seconds, firstId, supply);

        int status = traffic.expectedStatus();
        bestRate = Math.max(bestRate, result.perSecond(status));
        // A crowd may be told to come back later, and then finds its connection closed in the middle of a body.
        long turnedAway = traffic == Traffic.CROWD ? result.answered(503) : 0;
        Assert.state(
                result.answered(status) + turnedAway == result.count("replies")
                        && (traffic == Traffic.CROWD || result.count("errors") == 0),
                "Every reply should be " + status + ": " + result.values());
        Assert.state(!timed || result.count("exhausted") == 0, "The signed deliveries ran out; warm up for longer");
        Assert.state(!timed || result.answered(status) > 0, "Nothing was answered; make the rounds longer");

        // wrk hangs up on the requests that are under way when its time is up, and the server may still take those.
        long accepted = listens ? result.answered(202) : 0;
        long unanswered = listens ? traffic.connections() + result.count("errors") : 0;
        Handled.Count handled = server.drain(firstId, accepted, Duration.ofMillis(traffic.isLarge() ? 1000 : 200));
        Assert.state(
                handled.events() <= accepted + unanswered && handled.repeats() == 0,
                accepted + " were accepted, but the listener has " + handled);
        return new Round(
                result.perSecond(status),
                result.count("p99") / 1e3,
                handled.events() * 1e3 / (handled.lastAt() - result.startedAt()),
                turnedAway + result.count("errors"));
    }
}
