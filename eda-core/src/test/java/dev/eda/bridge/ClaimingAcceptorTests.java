package dev.eda.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.MessageKey;
import dev.eda.spi.Outgoing;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class ClaimingAcceptorTests {

    private static Acceptor.Candidate candidate(String id, String tenant, MessageKey key) {
        EventEnvelope event = EventEnvelope.builder("orders", "placed")
                .eventId(id)
                .tenant(tenant)
                .key(key)
                .build();
        return new Acceptor.Candidate(new Outgoing(event, null), List.of(id));
    }

    @Test
    void aFailureHoldsBackTheRestOfItsKeyAndNoOtherTenants() {
        EngineClock clock = new EngineClock();
        List<String> tried = new ArrayList<>();
        Consumer<Outgoing> failing = event -> {
            tried.add(event.envelope().eventId());
            throw new EventPublishException("The broker is down");
        };
        Acceptor acceptor =
                new ClaimingAcceptor(new MemoryClaimStore(10, clock), Duration.ofDays(1), failing, new Workers(clock));

        assertThatThrownBy(() -> acceptor.acceptOnce(List.of(
                        candidate("first", "acme", MessageKey.of("k")),
                        candidate("behind it", "acme", MessageKey.of("k", "address")),
                        candidate("unrelated", "globex", MessageKey.of("k")))))
                .isInstanceOf(EventPublishException.class);

        assertThat(tried).containsExactly("first", "unrelated");
    }
}
