package dev.eda.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetterStore;
import dev.eda.DeadLetters;
import dev.eda.EdaListener;
import dev.eda.EventPublishException;
import dev.eda.engine.Engine;
import dev.eda.workers.EngineClock;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.env.SystemEnvironmentPropertySource;

@ExtendWith(OutputCaptureExtension.class)
class RetryAndDeadLetterTests extends BusTestSupport {

    static class FlakyMailer {
        @EdaListener("plain")
        void plain() throws IOException {
            throw new IOException("down");
        }

        @EdaListener(value = "annotated", retries = 2, retryDelay = "0")
        void sendMail() {
            throw new AssertionError("down");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "plain,eda.provider=memory,1",
        "plain,eda.provider=executor,4",
        "plain,eda.retries=5,6",
        "annotated,eda.retries=5,3",
        "annotated,eda.listeners.flakyMailer.sendMail.retries=4,5",
        "annotated,eda.listeners[flakyMailer.sendMail].retries=4,5",
        "annotated,eda.listeners.flaky-mailer.send-mail.retries=0,1"
    })
    void takesTheMostSpecificRetryCount(String type, String property, int attempts) {
        set("eda.retry-delay=0", property);
        start(FlakyMailer.class);
        publish(type);
        eventually(() ->
                assertThat(deadLetters()).extracting(DeadLetterEntry::attempts).containsExactly(attempts));
    }

    @Test
    void takesAnOverrideFromAnEnvironmentVariable() {
        context.getEnvironment()
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource(
                        "test-systemEnvironment", Map.of("EDA_LISTENERS_FLAKYMAILER_SENDMAIL_RETRIES", "4")));
        start(FlakyMailer.class);
        publish("annotated");
        assertThat(deadLetters()).extracting(DeadLetterEntry::attempts).containsExactly(5);
    }

    @Test
    void waitsAsTheListenersOwnPropertiesSay(CapturedOutput log) {
        set(
                "eda.provider=executor",
                "eda.listeners.flakyMailer.sendMail.retry-delay=1h",
                "eda.listeners.flakyMailer.sendMail.backoff=fixed");
        start(FlakyMailer.class);
        publish("annotated");
        EngineClock clock = context.getBean(EngineClock.class);
        for (int retry = 1; retry <= 2; retry++) {
            eventually(() -> assertThat(context.getBean(Engine.class).workload().nextRetry())
                    .isBetween(clock.now().plusSeconds(3500), clock.now().plusSeconds(3600)));
            clock.advance(Duration.ofHours(1));
        }
        eventually(() -> assertThat(deadLetters()).hasSize(1));
        assertThat(log).containsOnlyOnce("retrying in");
    }

    @Test
    void logsADeadLetterWithItsStackTraceButNotItsPayload(CapturedOutput log) {
        start(FlakyMailer.class).publish("mail", "plain", Map.of("card", "secret"), Map.of("token", "secret"));
        assertThat(deadLetters().get(0).envelope().headers())
                .containsEntry("x-original-topic", "mail")
                .containsEntry("x-exception", "down");
        assertThat(log)
                .containsPattern("ERROR.*flakyMailer.plain gave up")
                .contains("java.io.IOException: down", "FlakyMailer.plain(")
                .doesNotContain("secret");
    }

    @Test
    void throwsTheListenersOwnExceptionWhenDeadLettersAreOff() {
        set("eda.dead-letters.enabled=false");
        start(FlakyMailer.class).subscribe("*", event -> seen.all.add(event.eventType()));
        assertThatThrownBy(() -> publish("plain")).isExactlyInstanceOf(IOException.class);
        publish("next");
        assertThat(seen.all).containsExactly("plain", "next");
        assertThat(deadLetters()).isEmpty();
    }

    @Test
    void refusesEventsInsteadOfEvictingDeadLetters() {
        set("eda.dead-letters.capacity=2");
        start(FlakyMailer.class);
        List.of("plain", "annotated").forEach(this::publish);
        assertThatThrownBy(() -> publish("plain"))
                .isInstanceOf(EventPublishException.class)
                .hasMessageContaining("eda.dead-letters.capacity");
        context.getBean(DeadLetters.class).discard(DeadLetterFilter.all().type("plain"));
        publish("plain");
        assertThat(deadLetters())
                .extracting(entry -> entry.envelope().eventType())
                .containsExactly("annotated", "plain");
    }

    static class BrokenStore extends Recording implements DeadLetterStore {
        @Override
        public void store(DeadLetterEntry entry) {
            saw(entry.listenerId());
            throw new IllegalStateException("full");
        }

        @Override
        public List<DeadLetterEntry> all() {
            return List.of();
        }
    }

    @Test
    void handsDeadLettersToTheApplicationsStoreAndKeepsThemToo() {
        start(FlakyMailer.class, BrokenStore.class);
        publish("plain");
        assertThat(seen.all).containsExactly("flakyMailer.plain");
        assertThat(context.getBean(DeadLetterStore.class)).isInstanceOf(BrokenStore.class);
        assertThat(context.getBean(DeadLetters.class).count(DeadLetterFilter.all()))
                .isEqualTo(1);
    }
}
