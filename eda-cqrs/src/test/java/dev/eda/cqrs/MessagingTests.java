package dev.eda.cqrs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.awaitility.Awaitility.await;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventKey;
import dev.eda.EventPublisher;
import dev.eda.cqrs.accounts.Accounts;
import dev.eda.cqrs.accounts.Accounts.Open;
import dev.eda.cqrs.accounts.Accounts.Withdraw;
import dev.eda.cqrs.accounts.Accounts.Withdrawn;
import dev.eda.cqrs.store.Events;
import dev.eda.workers.EngineClock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Phaser;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.Assert;

class MessagingTests {

    private static final Package ACCOUNTS = Accounts.class.getPackage();

    @RegisterExtension
    final Site site = new Site();

    @EdaCommand("seat.book")
    record Book(@EventKey String customer, @LockKey String seat) {}

    @EdaEvent(type = "seat.booked")
    record Booked(String seat) {}

    @EdaQuery("seat.count")
    record Count(int upTo) {}

    record Seat(int number) {}

    @EdaCommand("nobody.command")
    record Unwanted() {}

    @EdaQuery("nobody.query")
    record Unanswered() {}

    static class Seats {
        final AtomicInteger attempts = new AtomicInteger();
        final Semaphore slow = new Semaphore(0);
        private final JdbcTemplate jdbc;

        Seats(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
            jdbc.execute("create table if not exists booking (seat varchar(20))");
        }

        /** It writes before it looks, and has no unique key to save it. */
        @CommandHandler
        Booked handle(Book command) {
            attempts.incrementAndGet();
            jdbc.update("insert into booking values (?)", command.seat());
            if (jdbc.queryForObject("select count(*) from booking where seat = ?", Integer.class, command.seat()) > 1) {
                throw new CommandRejectedException("taken");
            }
            return new Booked(command.seat());
        }

        @QueryHandler
        Stream<Seat> answer(Count query) throws InterruptedException {
            if (query.upTo() == 99) {
                slow.acquire();
            }
            Assert.isTrue(query.upTo() >= 0, "secret");
            return IntStream.range(0, query.upTo()).mapToObj(Seat::new);
        }
    }

    record Users(Queue<String> seen) implements CqrsInterceptor {
        @Override
        public <R> R sendCommand(Object command, Map<String, String> headers, Supplier<R> proceed) {
            headers.put("user", "ann");
            return proceed.get();
        }

        @Override
        public <R> R handleCommand(Object command, Map<String, String> headers, Supplier<R> proceed) {
            seen.add(headers.get("user") + " " + command.getClass().getSimpleName());
            return proceed.get();
        }

        @Override
        public <R> R sendQuery(Object query, Map<String, String> headers, Supplier<R> proceed) {
            return sendCommand(query, headers, proceed);
        }

        @Override
        public <R> R handleQuery(Object query, Map<String, String> headers, Supplier<R> proceed) {
            return handleCommand(query, headers, proceed);
        }
    }

    static class BrokenCache {
        @EdaListener(broadcast = true, retries = 0)
        void evict(Booked event) {
            throw new IllegalStateException("broken");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "kafka", "rabbitmq", "redis"})
    void aBroadcastListenerWithNoRoomForDeadLettersHoldsUpNothingElse(String kind) {
        site.on(kind).start("bank", Seats.class);
        Site.App caller = site.start(
                "web", BrokenCache.class, "eda.dead-letters.capacity=1", "eda.destinations.local.provider=memory");
        caller.bean(EventPublisher.class).publish(new Booked("1A"));
        await().until(() -> caller.bean(DeadLetters.class).count(DeadLetterFilter.all()) == 1);

        assertThat(caller.bean(QueryGateway.class).query(new Count(1), Seat.class))
                .contains(new Seat(0));
        assertThatNoException()
                .isThrownBy(() -> caller.bean(EventPublisher.class).publish("local", "seen", Map.of()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "postgresql", "kafka", "rabbitmq", "redis"})
    void aCallerGetsTheSameAnswersWhereverTheHandlerIs(String kind) {
        Users users = new Users(new ConcurrentLinkedQueue<>());
        Site.App handler = site.on(kind.equals("local") ? "h2" : kind).start("bank", ACCOUNTS, Seats.class, users);
        Site.App caller = kind.equals("local") ? handler : site.start("web", users);
        QueryGateway queries = caller.bean(QueryGateway.class);

        caller.commands().send(new Open("a", 100));
        assertThat(caller.run(new Withdraw("a", 30))).singleElement().satisfies(stored -> {
            assertThat(stored.stream() + "@" + stored.version()).isEqualTo("account/a@2");
            assertThat(stored.event().payloadAs(Withdrawn.class)).isEqualTo(new Withdrawn("a", 30));
        });
        assertThat(caller.run(new Book("ann", "1A"))).hasSize(1);
        assertThatExceptionOfType(CommandRejectedException.class)
                .isThrownBy(() -> caller.run(new Book("bob", "1A")))
                .withMessage("taken");
        assertThat(handler.jdbc().queryForList("select seat from booking", String.class))
                .containsExactly("1A");
        assertThat(handler.bean(Seats.class).attempts).hasValue(2);

        assertThat(queries.query(new Count(1), Seat.class)).contains(new Seat(0));
        assertThat(users.seen()).containsExactly("ann Open", "ann Withdraw", "ann Book", "ann Book", "ann Count");
        assertThat(queries.queryAsync(new Count(0), Seat.class).join()).isEmpty();
        assertThat(queries.queryManyAsync(new Count(2), Seat.class).join()).containsExactly(new Seat(0), new Seat(1));
        assertThatIllegalStateException()
                .isThrownBy(() -> queries.query(new Count(2), Seat.class))
                .withMessageContaining("Use queryMany");
        assertThatException()
                .isThrownBy(() -> queries.query(new Count(-1), Seat.class))
                .withMessageContaining(
                        kind.equals("local") ? "secret" : "failed with java.lang.IllegalArgumentException");
        assertThatExceptionOfType(NoHandlerException.class)
                .isThrownBy(() -> caller.commands().sendAndWait(new Unwanted(), Duration.ofMillis(300)))
                .withMessageContaining("command 'nobody.command'");
        handler.bus().awaitIdle();
    }

    @Test
    void eachInstanceGetsItsOwnRepliesAndALockKeyHoldsAcrossThem() {
        site.on("postgresql");
        Site.App handler = site.start("bank", Seats.class);
        List<Site.App> callers = List.of(handler, site.start("web"), site.start("web"));
        AtomicInteger booked = new AtomicInteger();

        Site.together(
                6,
                thread -> IntStream.range(0, 10).forEach(seat -> {
                    Site.App caller = callers.get(thread % 3);
                    assertThat(caller.bean(QueryGateway.class).queryMany(new Count(thread), Seat.class))
                            .hasSize(thread);
                    try {
                        booked.addAndGet(
                                caller.run(new Book("c" + thread, "s" + seat)).size());
                    } catch (CommandRejectedException e) {
                        assertThat(e).hasMessage("taken");
                    }
                }));

        assertThat(booked).hasValue(10);
    }

    @Test
    void aSentCommandWaitsForTheCommitAndForItsHandlerAndAppliesOnce() {
        site.on("h2").start("bank", ACCOUNTS).context().close();
        Site.App caller = site.start("web");
        Queue<CommandRejected> rejected = new ConcurrentLinkedQueue<>();
        caller.bean(EventPublisher.class)
                .subscribe(CommandRejected.TYPE, event -> rejected.add(event.payloadAs(CommandRejected.class)));

        assertThatExceptionOfType(CqrsTimeoutException.class)
                .isThrownBy(() -> caller.commands().sendAndWait(new Open("a", 100), Duration.ofMillis(100)))
                .withMessageContaining("may still be applied");
        caller.inTransaction(transaction -> {
            caller.commands().send(new Withdraw("a", 50));
            assertThatIllegalStateException()
                    .isThrownBy(() -> caller.run(new Withdraw("a", 1)))
                    .withMessageContaining("open transaction");
            transaction.setRollbackOnly();
        });
        EventEnvelope twice = EventEnvelope.builder("eda-commands", "account.withdraw")
                .eventId("twice")
                .payload(new Withdraw("a", 1))
                .build();
        caller.bean(EventPublisher.class).publishAll(List.of(twice, twice));
        caller.commands().send(new Withdraw("a", 500));

        Site.App handler = site.start("bank", ACCOUNTS);
        Site.soon()
                .untilAsserted(() ->
                        assertThat(rejected).extracting(CommandRejected::reason).containsExactly("only 99"));
        handler.bus().awaitIdle();
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2", "redis"})
    void aCommandWaitsForAHandlerThatIsDownAndIsRefusedOnceThatHasBeenRemoved(String kind) {
        Site.App handler = site.on(kind).start("bank", ACCOUNTS);
        Site.App caller = site.start("web", "eda.cqrs.timeout=2s");
        Runnable sendLater = () -> {
            caller.bean(EngineClock.class).advance(Duration.ofSeconds(6));
            caller.commands().send(new Withdraw("a", 1));
        };
        handler.run(new Open("a", 100));
        caller.commands().sendAndWait(new Withdraw("a", 1), Site.SOON);

        handler.context().close();
        sendLater.run();

        // The roster shows only an application that still has some listener.
        site.start("bank", kind.equals("h2") ? new Object[] {Seats.class} : new Object[0]);
        Site.soon()
                .untilAsserted(() ->
                        assertThatExceptionOfType(NoHandlerException.class).isThrownBy(sendLater::run));
    }

    @Test
    void theFirstSendNeedsNoSecondConnection() {
        Site.App handler = site.on("h2").start("bank", ACCOUNTS);
        Site.App caller = site.start(
                "web",
                "spring.datasource.hikari.maximum-pool-size=3",
                "spring.datasource.hikari.connection-timeout=3000");
        Phaser allHoldOne = new Phaser(3);
        caller.bean(Events.class).stores();

        Site.together(
                3,
                thread -> caller.inTransaction(transaction -> {
                    allHoldOne.arriveAndAwaitAdvance();
                    caller.commands().send(new Open("a" + thread, 1));
                }));

        Site.soon().until(() -> handler.version("account/a2") == 1);
    }

    @Test
    void aQueryExpiresAndIsNeverParked() {
        Site.App handler = site.on("h2").start("bank", Seats.class);
        QueryGateway queries = site.start("web", "eda.cqrs.timeout=2s").bean(QueryGateway.class);
        assertThatExceptionOfType(NoHandlerException.class)
                .isThrownBy(() -> queries.query(new Unanswered(), Seat.class));

        assertThat(queries.queryAsync(new Count(99), Seat.class))
                .failsWithin(Site.SOON)
                .withThrowableOfType(ExecutionException.class)
                .withCauseInstanceOf(CqrsTimeoutException.class);
        handler.bean(Seats.class).slow.release();
        handler.context().close();
        assertThatExceptionOfType(CqrsTimeoutException.class).isThrownBy(() -> queries.query(new Count(1), Seat.class));

        Users users = new Users(new ConcurrentLinkedQueue<>());
        Site.App restarted = site.start("bank", Seats.class, users);
        restarted.bus().awaitIdle();
        assertThat(users.seen()).isEmpty();
        assertThat(restarted.jdbc().queryForList("select id from eda_parked")).isEmpty();
    }

    @Test
    void aListenerIsNotRetriedForARejection() {
        Site.App app = site.on("h2").start("bank", ACCOUNTS);
        app.bean(EventPublisher.class)
                .subscribe("seat.*", event -> app.commands().send(new Withdraw("none", 1)));

        app.bean(EventPublisher.class).publish(new Booked("1A"));

        Site.soon()
                .untilAsserted(() -> assertThat(app.bean(DeadLetters.class).find(DeadLetterFilter.all()))
                        .extracting(DeadLetterEntry::attempts)
                        .containsExactly(1));
    }
}
