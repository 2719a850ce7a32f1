package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EdaOperations;
import dev.eda.EventEnvelope;
import dev.eda.EventKey;
import dev.eda.EventPublisher;
import dev.eda.Job;
import dev.eda.engine.Engine;
import dev.eda.store.Inspection;
import dev.eda.test.TestBus;
import dev.eda.test.conformance.Threads;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.Assert;

/** Each of an operator's actions, on each database where its SQL matters. */
class OperationTests {
    private static final List<Class<?>> MAILER = List.of(Mailer.class);
    private static final List<Class<?>> BOTH = List.of(Mailer.class, Ledger.class);

    @RegisterExtension
    final Apps apps = new Apps();

    private final Mail mail = new Mail();

    @EdaEvent(type = "order.placed", destination = "orders")
    record Placed(@EventKey String customer, int n) {}

    /** What the mailers of all instances have done, and how they behave. */
    static final class Mail {
        final Queue<Placed> sent = new ConcurrentLinkedQueue<>();
        final AtomicInteger attempts = new AtomicInteger();
        volatile boolean fails;
        volatile Runnable before = () -> {};

        List<Integer> to(String customer) {
            return sent.stream()
                    .filter(order -> order.customer().equals(customer))
                    .map(Placed::n)
                    .toList();
        }
    }

    record Mailer(Mail mail) {
        @EdaListener(id = "mailer")
        void on(Placed order) {
            mail.attempts.incrementAndGet();
            mail.before.run();
            Assert.state(!mail.fails, "No mail");
            mail.sent.add(order);
        }
    }

    static class Ledger {
        private final JdbcTemplate jdbc;

        Ledger(JdbcTemplate jdbc) {
            jdbc.execute("create table if not exists booking (n integer)");
            this.jdbc = jdbc;
        }

        @Transactional
        @EdaListener(id = "ledger")
        void on(Placed order) {
            jdbc.update("insert into booking values (?)", order.n());
        }
    }

    private record Shop(ConfigurableApplicationContext context) {
        void place(String customer, int... numbers) {
            context.getBean(EventPublisher.class)
                    .publishAll(Arrays.stream(numbers)
                            .mapToObj(n -> new Placed(customer, n))
                            .toList());
        }

        EdaOperations operations() {
            return context.getBean(EdaOperations.class);
        }

        Engine engine() {
            return context.getBean(Engine.class);
        }

        void settle() {
            TestBus.of(context).settle();
        }

        int count(String rows) {
            return Apps.count(context.getBean(JdbcTemplate.class), rows);
        }
    }

    private Shop start(String url, List<Class<?>> beans, String... properties) {
        return new Shop(apps.startSharing(url, mail, beans, properties));
    }

    private static ConditionFactory soon() {
        return await().atMost(Duration.ofSeconds(30)).pollInterval(Duration.ofMillis(50));
    }

    private static Job.Status finish(Job job) {
        Job.Status status = job.completion().join();
        assertThat(status.state()).as(status.error()).isEqualTo(Job.State.DONE);
        return status;
    }

    @Test
    void cancelsARunningJobAndAQueuedOne() {
        Shop shop = start(Databases.H2.create(), MAILER, "eda.provider=memory");
        mail.fails = true;
        shop.place("a", 1, 2, 3);
        mail.fails = false;
        CountDownLatch release = new CountDownLatch(1);
        mail.before = () -> Threads.pass(release);

        Job replay = shop.operations().replay(DeadLetterFilter.all());
        Job discard = shop.operations().discard(DeadLetterFilter.all());
        soon().until(() -> mail.attempts.get() == 4);
        discard.cancel();
        replay.cancel();
        release.countDown();

        assertThat(replay.completion().join())
                .extracting(Job.Status::state, Job.Status::done, Job.Status::total)
                .containsExactly(Job.State.CANCELLED, 1L, 3L);
        assertThat(discard.completion().join().state()).isEqualTo(Job.State.CANCELLED);
        assertThat(shop.context().getBean(DeadLetters.class).count(DeadLetterFilter.all()))
                .isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource
    void pausesAListenerOnEveryInstanceAndAcrossARestart(Databases database) {
        String url = database.create();
        Shop one = start(url, BOTH);
        Shop other = start(url, BOTH);
        one.operations().pause("mailer");
        soon().until(() -> other.engine().consumers().paused().contains("mailer"));

        IntStream.range(0, 20).forEach(key -> one.place("k" + key, 1, 2));
        soon().until(() -> one.count("booking") == 40 && one.count("eda_parked") == 40);
        one.context().close();
        Shop restarted = start(url, BOTH);
        restarted.settle();
        assertThat(mail.sent).isEmpty();

        restarted.operations().resume("mailer");
        soon().until(() -> mail.sent.size() == 40);
        IntStream.range(0, 20).forEach(key -> assertThat(mail.to("k" + key)).containsExactly(1, 2));
    }

    @ParameterizedTest
    @EnumSource
    void resetsARunningGroupSoThatTransactionalListenersTakeEffectAgain(Databases database) {
        String url = database.create();
        Shop one = start(url, BOTH);
        start(url, BOTH);
        one.place("a", 1);
        soon().until(() -> one.count("booking") == 1 && mail.sent.size() == 1);
        Instant between = Instant.now().plusMillis(1);
        soon().until(() -> Instant.now().isAfter(between.plusMillis(1)));
        one.place("a", 2, 3);
        soon().until(() -> one.count("booking") == 3 && mail.sent.size() == 3);

        finish(one.operations().reset("app", between));

        soon().until(() -> one.count("booking") == 5 && mail.sent.size() == 5);
        assertThat(mail.to("a")).containsExactly(1, 2, 3, 2, 3);
    }

    @ParameterizedTest
    @EnumSource
    void retiresOnlyAGroupOrListenerThatHasGone(Databases database) {
        String url = database.create();
        mail.fails = true;
        Shop old = start(url, BOTH);
        Shop search = start(url, BOTH, "eda.group=search");
        old.place("a", 1, 2);
        soon().until(() -> old.count("eda_parked") == 4);
        assertThatIllegalStateException().isThrownBy(() -> old.operations().retireGroup("search"));
        assertThatIllegalArgumentException().isThrownBy(() -> old.operations().retireGroup("serach"));
        assertThatIllegalStateException().isThrownBy(() -> old.operations().retireListener("mailer"));
        assertThatThrownBy(() -> old.operations().reset("app", Instant.EPOCH))
                .hasMessageContaining("Replay or discard them first");

        search.context().close();
        old.context().close();
        Shop shop = start(url, List.of(Ledger.class));
        finish(shop.operations().retireGroup("search"));
        assertThat(Stream.of("eda_cursor", "eda_parked", "eda_receipt")
                        .map(table -> shop.count(table + " where consumer_group = 'eda/search'")))
                .containsOnly(0);
        assertThat(shop.count("eda_parked")).isEqualTo(2);

        finish(shop.operations().retireListener("mailer"));
        assertThat(shop.count("eda_parked")).isZero();
        assertThat(shop.count("eda_receipt")).isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource
    @ExtendWith(OutputCaptureExtension.class)
    void erasesAKeyEverywhereAndNothingElse(Databases database, CapturedOutput log) {
        String url = database.create();
        Shop shop = start(url, MAILER);
        Shop stranger = start(url, MAILER, "eda.namespace=other");
        EventPublisher events = shop.context().getBean(EventPublisher.class);
        Inspection inspection = shop.engine().providers().storage().inspection();
        mail.fails = true;
        stranger.place("secret-key", 1);
        stranger.settle();
        shop.place("kept", 1);
        shop.place("secret-key", 1, 2);
        shop.settle();
        events.stop();
        shop.place("secret-key", 3);
        events.publish(EventEnvelope.builder("orders", "later")
                .key("secret-key")
                .deliverAt(Instant.now().plusSeconds(999))
                .build());
        assertThat(inspection.countDelayed("database")).isOne();

        assertThat(finish(shop.operations().by("ops\nteam").erase("orders", "secret-key"))
                        .done())
                .isEqualTo(6);

        assertThat(Stream.of("eda_delayed", "eda_outbox", "eda_log", "eda_parked")
                        .map(table -> shop.count(table + " where event_key = 'secret-key'")))
                .containsExactly(0, 0, 1, 1);
        assertThat(shop.count("eda_log where event_key = 'kept'")).isOne();
        assertThat(log).contains("ops?team asked to erase one key of orders").doesNotContain("secret-key");

        mail.fails = false;
        events.start();
        shop.place("secret-key", 4);
        soon().until(() -> mail.to("secret-key"), List.of(4)::equals);
    }
}
