package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLettered;
import dev.eda.DeadLetters;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.test.TestBus;
import dev.eda.test.conformance.Rig;
import dev.eda.test.conformance.Step;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.Assert;

/** Who hears of a dead letter, and when. */
class DeadLetteredTests {

    @RegisterExtension
    final Apps apps = new Apps();

    private final Queue<String> heard = new ConcurrentLinkedQueue<>();

    record Failing() {
        @EdaListener(id = "failing")
        void on(Step step) {
            Assert.state(step.n() == 0, "refused");
        }
    }

    record Wildcard(Apps.Heard heard) {
        @EdaListener("*")
        void on(EventEnvelope event) {
            heard.lines().add("any " + event.eventType());
        }
    }

    record FailingToo(Apps.Heard heard) {
        @EdaListener(id = "told", condition = "#event.eventType == 'step'")
        void on(DeadLettered notice) {
            heard.lines()
                    .add(notice.group() + " " + notice.listenerId() + " " + notice.exceptionMessage() + " "
                            + notice.attempts());
            throw new IllegalStateException();
        }
    }

    record Bystander(Apps.Heard heard) {
        @EdaListener
        void on(DeadLettered notice) {
            heard.lines().add("bystander");
        }
    }

    record Misnamed() {
        @EdaListener(destinations = "steps")
        void on(DeadLettered notice) {}
    }

    private static void publishAndSettle(ConfigurableApplicationContext context) {
        context.getBean(EventPublisher.class).publish(new Step("a", 1));
        TestBus.of(context).advance(Duration.ofMinutes(1));
    }

    private static List<String> failedListeners(ConfigurableApplicationContext context) {
        return context.getBean(DeadLetters.class).find(DeadLetterFilter.all()).stream()
                .map(DeadLetterEntry::listenerId)
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "database"})
    void onlyItsListenersHearItAndTheirFailureMakesNoSecond(String provider) {
        ConfigurableApplicationContext context = apps.start(
                Databases.H2.create(),
                heard,
                List.of(Failing.class, Wildcard.class, FailingToo.class, Bystander.class),
                "eda.provider=" + provider,
                "eda.listeners.failing.retries=1",
                "eda.retry-delay=0");

        publishAndSettle(context);

        assertThat(heard).containsExactlyInAnyOrder("any step", "app failing refused 2", "bystander");
        assertThat(failedListeners(context)).containsExactlyInAnyOrder("failing", "told");
    }

    @Test
    void anotherApplicationDoesNotHearIt() {
        String url = Databases.H2.create();
        ConfigurableApplicationContext other =
                apps.start(url, heard, List.of(Bystander.class), "spring.application.name=other");

        publishAndSettle(apps.start(url, heard, List.of(Failing.class, FailingToo.class)));
        TestBus.of(other).awaitIdle();

        assertThat(heard).containsExactly("app failing refused 1");
    }

    @Test
    void nothingIsPublishedWithoutAListener() {
        String url = Databases.H2.create();

        publishAndSettle(apps.start(url, heard, List.of(Failing.class, Wildcard.class)));

        assertThat(Apps.count(Apps.jdbc(url), "eda_log")).isOne();
    }

    @Test
    void aNoticeThatIsRefusedLeavesTheDeadLetter() {
        Rig rig = apps.rig(Databases.H2).with("rig.notices", true).with("eda.max-event-size", "1KB");
        rig.first.does((step, context) -> {
            throw new IllegalStateException("x".repeat(2_000));
        });

        rig.publish("a", 1);
        rig.bus().settle();

        assertThat(rig.dead()).hasSize(1);
        assertThat(rig.notices).isEmpty();
    }

    @Test
    void theDeadLetterAndItsNoticeCommitTogether() {
        Rig rig = apps.rig(Databases.POSTGRESQL).with("rig.notices", true);
        rig.jdbc()
                .execute("alter table eda_outbox add constraint no_notices check (event_type <> 'eda.dead-lettered')");
        rig.first.failsOn(step -> true);

        rig.publish("a", 1);
        await().atMost(Duration.ofSeconds(60)).until(() -> rig.first.attempts().size() >= 2);
        assertThat(rig.dead()).isEmpty();
        rig.jdbc().execute("alter table eda_outbox drop constraint no_notices");
        await().atMost(Duration.ofSeconds(60)).until(() -> !rig.notices.isEmpty());
        rig.bus().settle();

        assertThat(rig.dead()).hasSameSizeAs(rig.notices).hasSize(1);
    }

    @Test
    void itsListenerMayNameNoDestination() {
        assertThatThrownBy(() -> apps.start(Databases.H2.create(), heard, List.of(Misnamed.class)))
                .hasStackTraceContaining("Narrow it with a condition");
    }
}
