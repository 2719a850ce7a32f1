package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EdaOperations;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.Job;
import dev.eda.test.TestBus;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;

class ErasureTests {

    @RegisterExtension
    final Apps apps = new Apps();

    @EdaEvent(type = "invoice.sent", destination = "invoices")
    record NeverPublished(String id) {}

    static class Listener {

        @EdaListener(value = "*", destinations = "payments")
        void on() {}
    }

    @ParameterizedTest
    @ValueSource(strings = {"database", "memory"})
    void erasesOnlyInADestinationThatTheApplicationNames(String provider) {
        EdaOperations operations = apps.start(
                        Databases.H2.create(),
                        new ConcurrentLinkedQueue<>(),
                        List.of(Listener.class),
                        "eda.provider=" + provider,
                        "eda.destinations.refunds.provider=" + provider)
                .getBean(EdaOperations.class);

        for (String destination : List.of("invoices", "payments", "refunds")) {
            assertRefused(operations, destination.substring(1), destination);
            assertErases(operations, destination);
        }
    }

    @ParameterizedTest
    @EnumSource
    void erasesTwiceInADestinationThatOnlyTheTablesKnow(Databases database) {
        String url = database.create();
        ConfigurableApplicationContext other = apps.start(url, "spring.application.name=other");
        EventPublisher events = other.getBean(EventPublisher.class);
        events.publish(EventEnvelope.builder("customers", "t").key("k").build());
        TestBus.of(other).awaitIdle();
        events.publish(EventEnvelope.builder("reminders", "t")
                .key("k")
                .deliverAt(Instant.now().plusSeconds(3600))
                .build());

        for (int instance = 0; instance < 2; instance++) {
            EdaOperations operations = apps.start(url).getBean(EdaOperations.class);
            assertRefused(operations, "Customers", "customers");
            assertErases(operations, "customers");
            assertErases(operations, "reminders");
        }
        assertThat(Apps.count(Apps.jdbc(url), "eda_delayed")).isZero();
    }

    private static void assertRefused(EdaOperations operations, String misspelt, String meant) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> operations.erase(misspelt, "k"))
                .withMessageContainingAll("'" + misspelt + "'", "'" + meant + "'");
    }

    private static void assertErases(EdaOperations operations, String destination) {
        assertThat(operations.erase(destination, "k").completion().join().state())
                .isEqualTo(Job.State.DONE);
    }
}
