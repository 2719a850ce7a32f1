package dev.eda.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.EventPublisher;
import dev.eda.workers.EngineClock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

class MemoryProviderTests extends BusTestSupport {

    @Test
    void runsADeepCascadeOnTheCallersThreadWithoutRecursing() {
        set("eda.max-causation-depth=0");
        EventPublisher events = start();
        Set<Thread> threads = new HashSet<>();
        AtomicInteger count = new AtomicInteger();
        events.subscribe("t", event -> {
            threads.add(Thread.currentThread());
            if (count.incrementAndGet() < 50_000) {
                events.publish("d", "t", Map.of());
            }
        });
        publish("t");
        assertThat(count).hasValue(50_000);
        assertThat(threads).containsExactly(Thread.currentThread());
    }

    static class Cascade extends Recording {
        @Autowired
        EventPublisher events;

        @Transactional
        @EdaListener(condition = "#event.total() == 0", order = 1)
        void transactional(Placed event) {
            events.publish(new Placed(event.id(), 1));
        }

        @EdaListener(condition = "#event.total() == 0", order = 2)
        void plain(Placed event) {
            events.publish(new Placed(event.id(), 2));
        }

        @EdaListener(order = 3)
        void watch(Placed event) {
            saw(event.total());
        }
    }

    @RepeatedTest(3)
    void keepsAKeysOrderInACascadeThroughATransactionalListener() {
        start(Cascade.class, WithTransactions.class).publish(new Placed("k", 0));
        assertThat(seen.all).containsExactly(0, 1, 2);
    }

    static class Early implements InitializingBean {
        @Autowired
        EventPublisher events;

        @Override
        public void afterPropertiesSet() {
            events.publish(new Placed("k", 1));
        }
    }

    static class Totals extends Recording {
        @EdaListener
        void on(Placed event) {
            saw(event.total());
        }
    }

    @Test
    void keepsWhatIsPublishedDuringStartUpForListenersThatComeLater() {
        start(Early.class, Totals.class).publish(new Placed("k", 2));
        assertThat(seen.all).containsExactly(1, 2);
    }

    @Test
    void survivesAListenerThatWaitsForAnotherThreadToPublishItsKey() {
        EventPublisher events = start(Totals.class, WithTransactions.class);
        events.subscribe("*", event -> {
            if (event.payloadAs(Placed.class).total() == 1) {
                CompletableFuture.runAsync(() -> events.publish(new Placed("k", 2)))
                        .get();
                seen.all.add("published");
            }
        });
        inTransaction(() -> events.publish(new Placed("k", 1)));
        eventually(() -> assertThat(seen.all)
                .containsExactlyInAnyOrder(1, "published", 2)
                .containsSubsequence(1, 2));
    }

    @Test
    void holdsDelayedEventsWhileStopped() {
        EventPublisher events = start(Totals.class);
        events.publish(EventEnvelope.builder("orders", "order.placed")
                .payload(new Placed("k", 1))
                .deliverAt(Instant.now().plusSeconds(60))
                .build());
        events.stop();
        context.getBean(EngineClock.class).advance(Duration.ofHours(1));
        await().during(Duration.ofMillis(200)).until(seen.all::isEmpty);
        events.start();
        awaitSeen(1);
    }

    @Test
    void followsATransactionManagerThatIsNotABean() {
        EventPublisher events = start(Totals.class);
        TransactionTemplate foreign = new TransactionTemplate(new WithTransactions().transactionManager());
        foreign.executeWithoutResult(status -> {
            events.publish(new Placed("k", 1));
            status.setRollbackOnly();
        });
        foreign.executeWithoutResult(status -> events.publish(new Placed("k", 2)));
        awaitSeen(2);
    }

    @Test
    void refusesAnObjectThatIsNotAnEvent() {
        EventPublisher events = start();
        assertThatThrownBy(() -> events.publish("text")).hasMessageContaining("java.lang.String has no @EdaEvent");
    }

    @Test
    void boundsDelayedEvents() {
        set("eda.executor.queue-capacity=1");
        EventPublisher events = start();
        EventEnvelope.Builder later =
                EventEnvelope.builder("d", "t").deliverAt(Instant.now().plusSeconds(600));
        events.publish(later.build());
        assertThatThrownBy(() -> events.publish(later.build()))
                .isInstanceOf(EventPublishException.class)
                .hasMessageContaining("already delayed");
    }

    @Test
    void failsTheStartInsteadOfWaitingForRoomThatCannotCome() {
        set("eda.executor.queue-capacity=1");
        context.registerBean("another", Early.class);
        assertThatThrownBy(() -> start(Early.class)).hasRootCauseInstanceOf(EventPublishException.class);
    }
}
