package dev.eda.cqrs;

import static org.assertj.core.api.Assertions.assertThatException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.resilience.annotation.Retryable;

class RetryableHandlerTests {

    @RegisterExtension
    final Site site = new Site();

    @EdaCommand("card.charge")
    record Charge(String card) {}

    static class Cards {

        @Retryable
        @CommandHandler
        void handle(Charge command) {}
    }

    @Test
    void aCommandHandlerThatRetriesInsideItsTransactionRefusesTheStart() {
        assertThatException()
                .isThrownBy(() -> site.on("memory").start("bank", Cards.class))
                .withMessageContainingAll("Cards.handle", "Remove @Retryable");
    }
}
