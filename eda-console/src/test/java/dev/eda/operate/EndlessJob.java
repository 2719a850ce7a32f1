package dev.eda.operate;

import dev.eda.EdaOperations;
import dev.eda.Job;
import dev.eda.workers.Workers;
import java.time.Duration;

/** A job that makes progress until it is cancelled, for as long as a test needs it. */
public final class EndlessJob {

    private EndlessJob() {}

    public static Job start(EdaOperations operations, Workers workers) {
        return ((Operations) operations).runner().submit("a test", "count sheep", progress -> {
            while (true) {
                progress.advance(1);
                workers.pause(Duration.ofMillis(10));
            }
        });
    }
}
