package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.DeliveryContext;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.test.TestBus;
import dev.eda.test.conformance.Probe;
import dev.eda.test.conformance.Step;
import dev.eda.test.conformance.Threads;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.Assert;

class BatchOrderTests {

    @RegisterExtension
    final Apps apps = new Apps();

    record Probes(Probe earlier, Probe later) {}

    record Earlier(Probes probes) {
        @EdaListener(id = "earlier", value = "step", order = 1, concurrency = 1)
        void on(EventEnvelope event, DeliveryContext delivery) throws Exception {
            probes.earlier().handle(event, delivery);
        }
    }

    record Later(Probes probes) {
        @EdaListener(id = "later", value = "step", order = 2, concurrency = 1)
        void on(List<EventEnvelope> events, DeliveryContext delivery) throws Exception {
            for (EventEnvelope event : events) {
                probes.later().handle(event, delivery);
            }
        }
    }

    /** The earlier listener parks a key's second event, so the later one has to as well, and finds both in one batch. */
    @Test
    void anEventIsNotParkedAheadOfOneThatIsStillInItsBatch() {
        Probes probes = new Probes(new Probe(), new Probe());
        ConfigurableApplicationContext context =
                apps.startSharing(Databases.H2.create(), probes, List.of(Earlier.class, Later.class));
        EventPublisher events = context.getBean(EventPublisher.class);

        // The consumer parks such lanes by itself now and then, which would hide the fault in that round.
        for (int round = 0; round < 3; round++) {
            Step guilty = new Step("a" + round, 0);
            Step last = new Step("b" + round, 1);
            Step holder = new Step("holder", round);
            CountDownLatch held = new CountDownLatch(1);
            CountDownLatch passed = new CountDownLatch(1);
            probes.earlier().does((step, delivery) -> {
                Assert.state(!step.equals(guilty), "refused");
                if (step.equals(last)) {
                    passed.countDown();
                }
            });
            probes.later().does((step, delivery) -> {
                Assert.state(!step.equals(guilty), "refused");
                if (step.equals(holder)) {
                    held.countDown();
                    Threads.pass(passed);
                }
            });
            events.publish(holder);
            Threads.pass(held);

            events.publishAll(List.of(guilty, new Step(guilty.key(), 1), new Step(last.key(), 0), last));
            TestBus.of(context).settle();

            assertThat(probes.later().handled(guilty.key())).isEmpty();
        }
    }
}
