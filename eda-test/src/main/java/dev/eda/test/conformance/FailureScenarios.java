package dev.eda.test.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetterStore;
import dev.eda.DeliveryContext;
import dev.eda.EventEnvelope;
import dev.eda.EventHeaders;
import dev.eda.EventSerializationException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A failure touches only the listener that failed, and loses nothing. */
interface FailureScenarios extends Scenarios {

    @Test
    default void retriesOnlyTheListenerThatFailedAndThenMakesADeadLetter() {
        rig().with("eda.retries", 2).with("eda.retry-delay", "10m").context();
        rig().first.failsOn(step -> true);
        rig().inTransaction(transaction -> rig().publish("a", 1));

        // The waits are 10 and 20 minutes.
        rig().bus().advance(Duration.ofMinutes(29));
        assertThat(rig().first.attempts()).extracting(DeliveryContext::attempt).containsExactly(1, 2);
        assertThat(rig().dead()).isEmpty();
        rig().bus().advance(Duration.ofMinutes(2));

        assertThat(rig().first.envelopes())
                .hasSize(3)
                .containsOnly(rig().second.envelopes().get(0));
        assertThat(rig().second.attempts()).hasSize(1);
        assertThat(rig().dead()).singleElement().satisfies(entry -> {
            assertThat(entry.listenerId()).isEqualTo("first");
            assertThat(entry.attempts()).isEqualTo(3);
            assertThat(entry.exceptionClass()).isEqualTo(IllegalStateException.class.getName());
            assertThat(entry.exceptionMessage()).isEqualTo("refused 1");
            assertThat(entry.stackTrace()).contains("Probe.handle");
            assertThat(entry.envelope().headers())
                    .containsEntry(EventHeaders.ORIGINAL_TOPIC, "steps")
                    .containsEntry(EventHeaders.EXCEPTION, "refused 1");
        });
    }

    @Test
    default void replaysToTheOneListenerWithTheSameId() {
        rig().first.failsOn(step -> true);
        rig().publish("a", 1);
        rig().bus().settle();
        DeadLetterEntry entry = rig().dead().get(0);
        assertThat(rig().deadLetters().find(entry.id())).contains(entry);

        rig().first.recovers();
        assertThat(rig().deadLetters().replay(entry.id())).isTrue();
        rig().bus().awaitIdle();

        assertThat(rig().first.envelopes())
                .extracting(EventEnvelope::eventId)
                .containsOnly(entry.envelope().eventId());
        assertThat(rig().first.attempts()).extracting(DeliveryContext::replay).containsExactly(false, true);
        assertThat(rig().second.attempts()).hasSize(1);
        assertThat(rig().deadLetters().replay(entry.id())).isFalse();
        assertThat(rig().deadLetters().discard("no such id")).isFalse();
    }

    @Test
    default void holdsTheKeyBehindADeadLetterOnlyWithParking() {
        rig().first.failsOn(step -> step.n() == 1);
        rig().publish("a", 1, 2);
        rig().events().publish("steps", "other", new Step("a", 3));
        rig().publish("A", 4);
        rig().publish("a ", 5);
        rig().bus().settle();

        assertThat(rig().first.handled("a")).isEqualTo(has(Capability.PARKING) ? List.of() : List.of(2, 3));
        assertThat(rig().first.handled()).contains(new Step("A", 4), new Step("a ", 5));
        assertThat(rig().second.handled("a")).containsExactly(1, 2, 3);

        assertThat(rig().deadLetters().discard(DeadLetterFilter.all())).isEqualTo(1);
        rig().bus().awaitIdle();
        assertThat(rig().first.handled("a")).containsExactly(2, 3);
    }

    @Test
    default void rollsBackATransactionalListenerThatThrowsACheckedException() {
        rig().with("eda.retries", 1).with("eda.retry-delay", "0").context();
        rig().ledger.does((step, context) -> {
            if (step.n() == 1) {
                rig().publish("effect", 10 + context.attempt());
                if (context.attempt() == 1) {
                    throw new IOException("after the write");
                }
            }
        });
        rig().publish("a", 1);
        rig().bus().awaitIdle();

        assertThat(rig().booked("a")).containsExactly(1);
        assertThat(rig().first.handled("effect")).containsExactly(12);
    }

    @Test
    default void doesNotRetryWhatCannotBeConvertedOrIsMarkedNonRetryable() {
        rig().with("eda.retries", 5)
                .with("eda.non-retryable-exceptions", "java.io.IOException")
                .context();
        rig().second.does((step, context) -> {
            throw new IllegalStateException(new FileNotFoundException());
        });
        rig().events().publish("steps", "other", Map.of("key", "a", "n", "secret"));
        rig().events().publish("steps", "other", Map.of("key", "b", "n", 1));
        rig().bus().settle();

        assertThat(rig().dead()).hasSize(3).allSatisfy(entry -> {
            assertThat(entry.attempts()).isEqualTo(1);
            assertThat(entry.stackTrace()).doesNotContain("secret");
        });
        assertThat(rig().deadLetters().find(DeadLetterFilter.all().exception(EventSerializationException.class)))
                .hasSize(2)
                .allSatisfy(entry -> assertThat(entry.exceptionMessage()).contains("at 'n'"));
    }

    @Test
    default void keepsExceptionTextOfAnySizeAndCharacters() {
        rig().first.does((step, context) -> {
            Thread.currentThread().interrupt();
            throw new StackOverflowError(step.n() == 1 ? null : "\0'; --\uD800" + "😀".repeat(1_000_000));
        });
        rig().inTransaction(transaction -> {
            rig().events().publish("steps", "other", new Step("a", 1));
            rig().events().publish("steps", "other", new Step("b", 2));
        });
        rig().bus().settle();

        assertThat(rig().dead())
                .hasSize(2)
                .anyMatch(entry -> entry.exceptionMessage().isEmpty())
                .anySatisfy(entry -> {
                    assertThat(entry.exceptionMessage())
                            .startsWith("\uFFFD'; --?😀")
                            .hasSize(4_000);
                    assertThat(entry.stackTrace()).contains("Probe.handle");
                });
    }

    @Test
    default void carriesAMegabyteOfEmojiThroughADeadLetter() {
        String text = "😀".repeat(1 << 18);
        rig().with("eda.max-event-size", "4MB");
        rig().first.failsOn(step -> true);
        rig().events()
                .publish(EventEnvelope.builder("steps", "step")
                        .key("😀".repeat(127))
                        .payload(Map.of("key", "a", "n", 1, "text", text))
                        .build());
        rig().bus().settle();
        rig().first.recovers();
        rig().deadLetters().replay(DeadLetterFilter.all().key("😀".repeat(127)));
        rig().bus().awaitIdle();

        assertThat(rig().first.envelopes())
                .hasSize(2)
                .allMatch(event -> text.equals(event.payload().get("text")));
    }

    @Test
    default void refusesAnEventOverTheSizeLimit() {
        rig().with("eda.max-event-size", "1KB");

        assertThatThrownBy(() -> rig().events().publish("steps", "big", Map.of("text", "x".repeat(1024))))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("eda.max-event-size");
    }

    @Test
    default void filtersDeadLetters() {
        rig().first.failsOn(step -> true);
        rig().second.failsOn(step -> step.n() == 2);
        rig().events().publish("steps", "step", new Step("a", 1), Map.of("tenant", "x"));
        rig().bus().advance(Duration.ofMinutes(1));
        Instant between = rig().bus().clock().instant();
        rig().events().publish("more", "other", new Step("b", 2), Map.of("tenant", "y"));
        rig().bus().settle();

        DeadLetterFilter all = DeadLetterFilter.all();
        assertThat(Stream.of(
                                all,
                                all.listener("second"),
                                all.type("other"),
                                all.destination("steps"),
                                all.key("b"),
                                all.key("B"),
                                all.header("tenant", "y"),
                                all.header("tenant", "y").listener("first"),
                                all.exception(IOException.class),
                                all.failedFrom(between),
                                all.failedBefore(between))
                        .map(rig().deadLetters()::count))
                .containsExactly(3L, 1L, 2L, 1L, 2L, 0L, 2L, 0L, 0L, 2L, 1L);
        assertThat(rig().deadLetters().find(all, 1))
                .extracting(DeadLetterEntry::listenerId)
                .containsExactly("first");
        assertThat(rig().deadLetters().discard(all.header("tenant", "y"))).isEqualTo(2);
        assertThat(rig().context().getBean(DeadLetterStore.class).all()).hasSize(1);
    }

    @Test
    default void replaysADeadLetterThatTheApplicationStored() {
        EventEnvelope event =
                EventEnvelope.builder("steps", "step").payload(new Step("a", 1)).build();
        rig().context()
                .getBean(DeadLetterStore.class)
                .store(new DeadLetterEntry("any", "second", event, "Imported", "", "", 1, Instant.now()));

        assertThat(rig().deadLetters().replay(DeadLetterFilter.all().exception("Imported")))
                .isEqualTo(1);
        rig().bus().awaitIdle();
        assertThat(rig().second.handled("a")).containsExactly(1);
        assertThat(rig().first.handled()).isEmpty();
    }
}
