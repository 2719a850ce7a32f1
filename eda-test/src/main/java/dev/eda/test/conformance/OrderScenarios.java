package dev.eda.test.conformance;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.EventEnvelope;
import dev.eda.Subscription;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A bean sees each key's events in commit order, and different keys don't wait for each other. */
interface OrderScenarios extends Scenarios {

    @Test
    default void keepsTheOrderThatARowLockGivesTransactions() {
        rig().jdbc().execute("create table counter (id integer primary key, n integer)");
        rig().jdbc().update("insert into counter values (0, 0), (1, 0)");
        Threads.inParallel(4, thread -> {
            for (int i = 0; i < 100; i++) {
                int id = i % 2;
                rig().inTransaction(transaction -> {
                    rig().jdbc().update("update counter set n = n + 1 where id = ?", id);
                    rig().publish(
                                    "k" + id,
                                    requireNonNull(rig().jdbc()
                                            .queryForObject("select n from counter where id = ?", Integer.class, id)));
                });
            }
        });
        rig().bus().awaitIdle(Duration.ofMinutes(1));

        assertThat(rig().first.handled("k0")).isEqualTo(upTo(200));
        assertThat(rig().ledger.handled("k1")).isEqualTo(upTo(200));
    }

    @Test
    default void keepsTheOrderThroughRandomFailuresAndEveryWayOfPublishing() {
        rig().with("eda.retries", 5).with("eda.retry-delay", "1ms").context();
        // Seeded by the step, so that the same ones fail on every run.
        rig().first.does((step, context) -> {
            if (context.attempt() <= new Random(step.n() * 7919L + step.key().hashCode()).nextInt(12) - 8) {
                throw new IOException("flaky");
            }
        });
        Threads.inParallel(4, thread -> {
            for (int n = 1; n <= 60; n += 3) {
                int from = n;
                rig().inTransaction(transaction -> rig().publish("k" + thread, from));
                rig().events().publish("steps", "other", new Step("k" + thread, from + 1));
                rig().events().publishAll(List.of(new Step("k" + thread, from + 2)));
            }
        });
        rig().bus().awaitIdle(Duration.ofMinutes(1));

        for (int thread = 0; thread < 4; thread++) {
            assertThat(rig().first.handled("k" + thread)).isEqualTo(upTo(60));
            assertThat(rig().second.handled("k" + thread)).isEqualTo(upTo(60));
        }
        assertThat(rig().first.attempts()).hasSizeGreaterThan(240);
    }

    @Test
    default void runsOtherKeysWhileOneIsSlow() {
        CountDownLatch release = new CountDownLatch(1);
        rig().first.does((step, context) -> {
            if (step.key().equals("slow")) {
                Threads.pass(release);
            }
        });
        rig().inTransaction(transaction -> {
            rig().publish("slow", 1, 2);
            IntStream.range(0, 100).forEach(n -> rig().publish("k" + n, n));
        });

        await().until(() -> rig().first.handled().size() == 100);
        release.countDown();
        rig().bus().awaitIdle();
        assertThat(rig().first.handled("slow")).containsExactly(1, 2);
    }

    @Test
    default void runsTheListenersOfAnEventInTheirOrder() {
        Queue<String> calls = new ConcurrentLinkedQueue<>();
        rig().first.does((step, context) -> calls.add("first"));
        rig().second.does((step, context) -> calls.add("second"));
        rig().ledger.does((step, context) -> calls.add("ledger"));
        rig().publish("a", 1);
        rig().bus().awaitIdle();

        assertThat(calls).containsExactly("ledger", "first", "second");
    }

    @Test
    default void isolatesOneBadEventInABatch() {
        rig().bulk.failsOn(step -> step.n() == 77);
        rig().events()
                .publishAll(IntStream.range(0, 200)
                        .mapToObj(n -> EventEnvelope.builder("steps", "bulk")
                                .key("k" + n)
                                .payload(new Step("k" + n, n))
                                .build())
                        .toList());
        rig().bus().settle();

        assertThat(rig().batchSizes).anyMatch(size -> size > 1);
        assertThat(Set.copyOf(rig().bulk.handled())).hasSize(199);
        assertThat(rig().dead())
                .extracting(entry -> entry.envelope().payloadAs(Step.class).n())
                .containsExactly(77);
    }

    @Test
    default void deliversToASubscriptionUntilItIsClosed() {
        Queue<Integer> seen = new ConcurrentLinkedQueue<>();
        try (Subscription subscription = rig().events()
                .subscribe("s?ep", event -> seen.add(event.payloadAs(Step.class).n()))) {
            rig().publish("a", 1);
            rig().bus().awaitIdle();
        }
        rig().publish("a", 2);
        rig().bus().awaitIdle();

        assertThat(seen).containsExactly(1);
    }

    private static List<Integer> upTo(int last) {
        return IntStream.rangeClosed(1, last).boxed().toList();
    }
}
