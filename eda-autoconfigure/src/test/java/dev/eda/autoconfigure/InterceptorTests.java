package dev.eda.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.ListenerInterceptor;
import dev.eda.PublishInterceptor;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;

class InterceptorTests extends BusTestSupport {

    static class Stamps {
        @Bean
        @Order(2)
        PublishInterceptor second() {
            return event -> event.withHeaders(Map.of("trail", event.headers().get("trail") + "2"));
        }

        @Bean
        @Order(1)
        PublishInterceptor first(EventPublisher mayBeInjected) {
            return event -> {
                Assert.state(!event.eventType().equals("forbidden"), "refused");
                return EventEnvelope.builder(event.destination(), event.eventType())
                        .header("trail", "1")
                        .build();
            };
        }
    }

    @Test
    void runsPublishInterceptorsInOrderAndCompletesWhatTheyReturn() {
        set("spring.application.name=shop");
        start(Stamps.class).subscribe("*", seen.all::add);
        assertThatThrownBy(() -> publish("forbidden")).hasMessage("refused");
        publish("t");
        assertThat(seen.all).hasSize(1);
        EventEnvelope event = (EventEnvelope) seen.all.get(0);
        assertThat(event.headers())
                .isEqualTo(Map.of(
                        "trail",
                        "12",
                        "x-sender",
                        "shop",
                        "x-correlation-id",
                        event.eventId(),
                        "x-causation-id",
                        event.eventId()));
    }

    static class Around extends Recording implements ListenerInterceptor {
        @Override
        public void intercept(Invocation invocation) throws Exception {
            saw("attempt " + invocation.context().attempt() + " "
                    + TransactionSynchronizationManager.isActualTransactionActive());
            if (invocation.context().attempt() == 1) {
                invocation.proceed();
            }
        }
    }

    static class Failing extends Recording {
        @Transactional
        @EdaListener(value = "t", retries = 5, retryDelay = "0")
        void on() {
            saw("listener " + TransactionSynchronizationManager.isActualTransactionActive());
            throw new IllegalStateException();
        }
    }

    @Test
    void wrapsEveryAttemptOutsideItsTransactionAndMaySkipTheListener() {
        start(Around.class, Failing.class, WithTransactions.class);
        publish("t");
        assertThat(seen.all).containsExactly("attempt 1 false", "listener true", "attempt 2 false");
        assertThat(deadLetters()).isEmpty();
    }
}
