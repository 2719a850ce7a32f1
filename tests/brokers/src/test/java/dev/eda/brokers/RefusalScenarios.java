package dev.eda.brokers;

import static dev.eda.brokers.Site.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.EventEnvelope;
import dev.eda.brokers.Site.App;
import dev.eda.test.conformance.Step;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** For brokers that can refuse a message for good. */
final class RefusalScenarios {

    private RefusalScenarios() {}

    /** The application has a database, and its broker takes no message of 100 kB on the destination {@code steps}. */
    static void holdsOnlyTheKeyOfARefusedEvent(App app, Runnable raiseTheLimit, boolean replay) {
        EventEnvelope large = large("a");
        app.events().publishAll(List.of(new Step("a", 1), new Step("b", 1), large, new Step("a", 3), new Step("b", 2)));
        soon().until(() -> app.dead().size() == 1);
        app.publish("a", 4);
        app.publish("b", 3);

        // What shared a batch with the refused event may be sent twice.
        soon().until(() -> app.probe.handled("b").stream().distinct().toList(), List.of(1, 2, 3)::equals);
        soon().until(() -> app.outboxRows() == 0);
        assertThat(app.probe.handled("a")).containsOnly(1);
        assertThat(app.dead()).singleElement().satisfies(entry -> {
            assertThat(entry.listenerId()).isEqualTo("eda.relay");
            assertThat(entry.envelope().payload()).isEqualTo(large.payload());
        });

        DeadLetters deadLetters = app.bean(DeadLetters.class);
        assertThat(deadLetters.replay(DeadLetterFilter.all())).isOne();
        soon().until(() -> app.dead().size() == 1);
        raiseTheLimit.run();
        soon().until(() -> {
            var unused =
                    replay ? deadLetters.replay(DeadLetterFilter.all()) : deadLetters.discard(DeadLetterFilter.all());
            return app.probe.handled("a").contains(4);
        });
        app.awaitIdle();
        assertThat(app.probe.handled("a").stream().distinct())
                .isEqualTo(replay ? List.of(1, 2, 3, 4) : List.of(1, 3, 4));
    }

    /** The same, with a {@link RelayHook}. The discard comes one statement later in each round. */
    static void goesOnAfterADiscardAtAnyStepOfTheRelay(App app) {
        DeadLetters deadLetters = app.bean(DeadLetters.class);
        for (int statements = 0; statements < 5; statements++) {
            String key = "k" + statements;
            app.events().publishAll(List.of(large(key), new Step(key, 3)));
            soon().until(() -> app.dead().size() == 1 && app.outboxRows() == 0);
            Instant firstRefusal = app.dead().get(0).failedAt();
            AtomicInteger left = new AtomicInteger(statements);
            app.bean(RelayHook.class).beforeEachStatement(() -> {
                if (app.dead().stream().anyMatch(entry -> entry.failedAt().isAfter(firstRefusal))
                        && left.getAndDecrement() == 0) {
                    deadLetters.discard(DeadLetterFilter.all());
                }
            });

            deadLetters.replay(DeadLetterFilter.all());

            soon().alias("a discard after " + statements + " statements")
                    .until(() -> app.probe.handled(key), List.of(3)::equals);
        }
    }

    private static EventEnvelope large(String key) {
        return EventEnvelope.builder("steps", "step")
                .key(key)
                .payload(Map.of("key", key, "n", 2, "text", "x".repeat(100_000)))
                .build();
    }
}
