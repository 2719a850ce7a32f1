package dev.eda.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EdaConfigurationException;
import dev.eda.EdaListener;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.transaction.annotation.Transactional;

class RetryableListenerTests extends BusTestSupport {

    @EnableResilientMethods(proxyTargetClass = true)
    static class WithRetries {}

    static class OnTheMethod {

        @Retryable
        @Transactional
        @EdaListener("*")
        void charge() {}
    }

    @Retryable
    static class OnTheClass {

        @Transactional
        @EdaListener("*")
        void charge() {}
    }

    static class WithSpringRetry {

        @org.springframework.retry.annotation.Retryable
        @Transactional
        @EdaListener("*")
        void charge() {}
    }

    static class WithoutWrites extends Recording {

        private final AtomicInteger calls = new AtomicInteger();

        @Retryable(delay = 1)
        @Transactional(readOnly = true)
        @EdaListener("*")
        void look() {
            assertThat(calls.incrementAndGet()).isGreaterThan(1);
            saw("second call");
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {OnTheMethod.class, OnTheClass.class, WithSpringRetry.class})
    void refusesRetriesInsideTheDeliverysTransaction(Class<?> listener) {
        assertThatThrownBy(() -> start(WithTransactions.class, WithRetries.class, listener))
                .isInstanceOf(EdaConfigurationException.class)
                .hasMessageContainingAll(listener.getName() + ".charge()", "Remove @Retryable", "retries");
    }

    @Test
    void allowsRetriesWhereTheDeliveryOpensNoTransaction() {
        start(WithTransactions.class, WithRetries.class, WithoutWrites.class);

        publish("t");

        awaitSeen("second call");
        assertThat(deadLetters()).isEmpty();
    }
}
