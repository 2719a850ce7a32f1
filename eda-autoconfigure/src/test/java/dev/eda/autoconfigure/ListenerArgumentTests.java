package dev.eda.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.DeadLetterEntry;
import dev.eda.DeliveryContext;
import dev.eda.EdaEvent;
import dev.eda.EdaHeader;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.MessageKey;
import dev.eda.workers.EngineClock;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class ListenerArgumentTests extends BusTestSupport {

    record Box<T>(T content) {}

    abstract static class Generic<T> extends Recording {
        @EdaListener("box")
        void on(Box<T> box) {
            saw(box.content());
        }
    }

    static class Boxes extends Generic<List<Placed>> {}

    @Test
    void resolvesGenericPayloads() {
        start(Boxes.class).publish("d", "box", Map.of("content", List.of(Map.of("id", "1", "total", 2))));
        assertThat(seen.all).containsExactly(List.of(new Placed("1", 2)));
    }

    @EdaEvent(type = "stamped")
    public static class Stamped {
        private final UUID stamp = UUID.randomUUID();

        public UUID getStamp() {
            return stamp;
        }
    }

    static class Stamps extends Recording {
        @EdaListener
        void on(Stamped event) {
            saw(event.getStamp());
        }
    }

    @Test
    void keepsAFinalFieldThatNoConstructorTakes() {
        Stamped event = new Stamped();
        start(Stamps.class).publish(event);
        assertThat(seen.all).containsExactly(event.getStamp());
    }

    static class Everything extends Recording {
        @EdaListener
        void on(
                @EdaHeader("n") int n,
                Map<String, Object> map,
                Placed event,
                EventEnvelope envelope,
                @EdaHeader("wait") Optional<Duration> wait,
                @EdaHeader("note") @Nullable String note) {
            saw(Arrays.asList(n, map, event, envelope.key(), wait, note));
        }
    }

    @Test
    void fillsEveryKindOfParameter() {
        start(Everything.class).publish("orders", "order.placed", new Placed("1", 2), Map.of("n", "7"));
        assertThat(seen.all)
                .containsExactly(Arrays.asList(
                        7,
                        Map.of("id", "1", "total", 2),
                        new Placed("1", 2),
                        MessageKey.of("1"),
                        Optional.empty(),
                        null));
    }

    @Test
    void doesNotRetryForAMissingHeader() {
        set("eda.retries=3");
        start(Everything.class).publish(new Placed("1", 2));
        assertThat(deadLetters())
                .extracting(entry -> entry.attempts() + " " + entry.exceptionMessage())
                .containsExactly("1 The event has no header 'n'");
    }

    sealed interface Payment {}

    @EdaEvent(type = "paid")
    record Paid(int amount) implements Payment {}

    @EdaEvent(type = "refunded")
    record Refunded(int amount) implements Payment {}

    static class Payments extends Recording {
        @EdaListener
        void on(List<Payment> batch) {
            saw(batch);
        }
    }

    @Test
    void takesASealedInterfaceForItsMembers() {
        start(Payments.class)
                .publishAll(List.of(
                        new Paid(1),
                        new Placed("1", 2),
                        EventEnvelope.builder("d", "refunded")
                                .payload(Map.of("amount", 3))
                                .build()));
        assertThat(seen.all).containsExactly(List.of(new Paid(1), new Refunded(3)));
    }

    static class Conditions extends Recording {
        public int limit() {
            return 10;
        }

        @EdaListener(condition = "#event.total() > @conditions.limit() and headers['region'] == 'eu'")
        void large(Placed event) {
            saw("large " + event.id());
        }

        @EdaListener(
                value = "*",
                condition = "payload.missing == null and payload.total == 1 and header('region').empty")
        void small(Placed event) {
            saw("small " + event.id());
        }
    }

    @Test
    void filtersByCondition() {
        EventPublisher events = start(Conditions.class);
        events.publish("orders", "order.placed", new Placed("a", 11), Map.of("region", "eu"));
        events.publish("orders", "order.placed", new Placed("b", 10), Map.of("region", "eu"));
        events.publish(new Placed("c", 11));
        events.publish(new Placed("d", 1));
        assertThat(seen.all).containsExactly("large a", "small d");
        assertThat(deadLetters()).isEmpty();
    }

    static class Futures {
        final CompletableFuture<String> result = new CompletableFuture<>();

        @EdaListener("t")
        CompletionStage<String> on() {
            return result.minimalCompletionStage();
        }
    }

    @Test
    void awaitsAReturnedFutureAndReportsItsOwnException() throws Exception {
        start(Futures.class);
        Future<?> publishing = blockedIn(() -> publish("t"));
        context.getBean(Futures.class).result.completeExceptionally(new IOException("late"));
        publishing.get();
        assertThat(deadLetters()).extracting(DeadLetterEntry::exceptionClass).containsExactly("java.io.IOException");
    }

    static class Times extends Recording {
        @EdaListener("t")
        void on(DeliveryContext delivery) {
            saw(delivery);
        }
    }

    @Test
    void tellsWhenAnEventWasSentArrivedAndWasReceived() {
        start(Times.class, WithTransactions.class);
        inTransaction(() -> {
            publish("t");
            context.getBean(EngineClock.class).advance(Duration.ofHours(1));
        });
        eventually(() -> assertThat(seen.all).hasSize(1));
        DeliveryContext delivery = (DeliveryContext) seen.all.get(0);
        assertThat(delivery.arrivedAt()).isBetween(delivery.sentAt().plusSeconds(3600), delivery.receivedAt());
    }
}
