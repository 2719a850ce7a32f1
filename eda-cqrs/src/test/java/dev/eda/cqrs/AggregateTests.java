package dev.eda.cqrs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.eda.EdaOperations;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.Job;
import dev.eda.Upcaster;
import dev.eda.cqrs.accounts.Accounts;
import dev.eda.cqrs.accounts.Accounts.Add;
import dev.eda.cqrs.accounts.Accounts.Added;
import dev.eda.cqrs.accounts.Accounts.Open;
import dev.eda.cqrs.accounts.Accounts.StartCart;
import dev.eda.cqrs.accounts.Accounts.Withdraw;
import dev.eda.cqrs.accounts.Accounts.Withdrawn;
import dev.eda.cqrs.relays.Relays;
import dev.eda.spi.Monitor;
import dev.eda.spi.ReservedDestinations;
import dev.eda.testbed.DatabaseServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

class AggregateTests {

    private static final Package ACCOUNTS = Accounts.class.getPackage();

    @RegisterExtension
    final Site site = new Site();

    private static void assertBalance(Site.App app, String id, long balance) {
        assertThatExceptionOfType(CommandRejectedException.class)
                .isThrownBy(() -> app.run(new Withdraw(id, Long.MAX_VALUE)))
                .withMessage("only " + balance);
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "h2", "postgresql", "mariadb"})
    void storesAndPublishesTogetherOrNotAtAll(String kind) {
        Site.App app = site.on(kind).start("bank", ACCOUNTS);
        Queue<String> heard = new ConcurrentLinkedQueue<>();
        app.bean(EventPublisher.class)
                .subscribe(
                        "*",
                        event -> heard.add(event.eventType() + " " + event.key().partitionKey()));

        assertThatExceptionOfType(CommandRejectedException.class)
                .isThrownBy(() -> app.run(new Withdraw("a", 1)))
                .withMessage("The account doesn't exist");
        app.run(new Open("a", 100));
        assertThatExceptionOfType(CommandRejectedException.class)
                .isThrownBy(() -> app.run(new Open("a", 1)))
                .withMessage("The account already exists");
        assertThat(app.run(new Withdraw("a", 0))).isEmpty();
        assertThatIllegalStateException()
                .isThrownBy(() -> app.run(new Withdraw("a", -1)))
                .withMessage("negative");

        app.inTransaction(transaction -> {
            IntStream.range(0, 15).forEach(n -> app.commands().send(new Withdraw("a", 2)));
            app.run(new Open("b", 1));
            assertBalance(app, "a", 70);
            transaction.setRollbackOnly();
        });
        assertThat(app.version("account/b")).isZero();
        app.inTransaction(transaction -> {
            assertBalance(app, "a", 100);
            assertThat(app.run(new Withdraw("a", 10))).singleElement().satisfies(stored -> {
                assertThat(stored.version()).isEqualTo(2);
                assertThat(stored.event().payloadAs(Withdrawn.class)).isEqualTo(new Withdrawn("a", 10));
            });
        });

        assertBalance(app, "a", 90);
        app.bus().awaitIdle();
        assertThat(heard).containsExactly("account.opened a", "account.withdrawn a");
        assertThatExceptionOfType(VersionConflictException.class)
                .isThrownBy(() -> app.bean(EventStore.class).append("account/a", 1, List.of(new Withdrawn("a", 1))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2", "postgresql", "mariadb"})
    void whatOneInstanceRolledBackIsNotTakenForWhatAnotherCommitted(String kind) {
        Site.App one = site.on(kind).start("bank", ACCOUNTS);
        Site.App two = site.start("bank", ACCOUNTS);
        one.run(new Open("a", 100));
        one.inTransaction(transaction -> {
            Object savepoint = transaction.createSavepoint();
            one.run(new Withdraw("a", 50));
            transaction.rollbackToSavepoint(savepoint);
        });
        two.run(new Withdraw("a", 1));
        assertBalance(one, "a", 99);

        // This transaction's snapshot, if it has one, is older than the other instance's commands.
        one.inTransaction(transaction -> {
            one.jdbc().queryForList("select id from eda_event");
            Site.together(1, thread -> IntStream.range(0, 25).forEach(n -> two.run(new Withdraw("a", 1))));
            one.run(new Withdraw("a", 4));
        });
        assertBalance(two, "a", 70);
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "h2", "postgresql", "mariadb"})
    void commandsRunOnceAndOneAtATimeAcrossInstances(String kind) {
        Site.App one = site.on(kind).start("bank", ACCOUNTS);
        List<Site.App> apps = List.of(one, kind.equals("memory") ? one : site.start("bank", ACCOUNTS));
        AtomicInteger opened = new AtomicInteger();
        AtomicInteger paid = new AtomicInteger();
        Accounts.DECIDED.set(0);
        // Other tests handle one id in several tenants at once.
        Accounts.OVERLAPPED.set(false);

        Site.together(8, thread -> {
            Site.App app = apps.get(thread % 2);
            Random random = new Random(thread);
            for (int n = 0; n < 3; n++) {
                count(opened, app, new Open("a" + n, 150));
            }
            for (int n = 0; n < 100; n++) {
                Withdraw command = new Withdraw("a" + random.nextInt(3), 1);
                if (thread == 0) {
                    app.inTransaction(transaction -> count(paid, app, command));
                } else {
                    count(paid, app, command);
                }
            }
        });

        assertThat(opened).hasValue(3);
        assertThat(paid).hasValue(450);
        assertThat(Accounts.DECIDED).hasValue(800);
        assertThat(Accounts.OVERLAPPED).isFalse();
        assertThat(one.version("account/a1")).isEqualTo(151);
    }

    /** The flow graph credits an event to the handler whose thread reports it. */
    @Test
    void commandsThatShareACommitEachReportTheirOwnEvents() {
        ThreadLocal<List<String>> reported = ThreadLocal.withInitial(ArrayList::new);
        Site.App app = site.on("postgresql").start("bank", ACCOUNTS, new Monitor() {
            @Override
            public void published(EventEnvelope event) {
                if (!ReservedDestinations.contains(event.destination())) {
                    reported.get().add(event.key().partitionKey());
                }
            }
        });

        Site.together(8, thread -> {
            String account = "a" + thread;
            app.run(new Open(account, 100));
            IntStream.range(0, 30).forEach(n -> app.run(new Withdraw(account, 1)));
            assertThat(reported.get()).hasSize(31).containsOnly(account);
        });
    }

    private static void count(AtomicInteger accepted, Site.App app, Object command) {
        try {
            accepted.addAndGet(app.run(command).size());
        } catch (CommandRejectedException e) {
            assertThat(e.getMessage()).containsAnyOf("only 0", "already exists");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "postgresql"})
    void aMutableAggregateKeepsNothingOfACommandThatFailedHalfway(String kind) {
        Site.App app = site.on(kind).start("shop", ACCOUNTS);
        app.run(new StartCart("c"));

        Site.together(
                6,
                thread -> IntStream.range(0, 20).forEach(n -> {
                    if (thread == 0) {
                        assertThatIllegalStateException()
                                .isThrownBy(() -> app.run(new Add("c", List.of("fuse", "bomb"))))
                                .withMessage("boom");
                    } else {
                        StoredEvent added =
                                app.run(new Add("c", List.of("tea"))).get(0);
                        assertThat(added.event().payloadAs(Added.class).before())
                                .isEqualTo(added.version() - 1);
                    }
                }));

        assertThat(app.version("cart/c")).isEqualTo(101);
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "postgresql"})
    void aHandlerMaySendToAnyAggregateButOneThatIsDeciding(String kind) {
        Site.App app = site.on(kind).start("relays", Relays.class.getPackage());
        app.run(new Relays.Install("a"));
        app.run(new Relays.Install("b"));

        assertThatIllegalStateException()
                .isThrownBy(() -> app.run(new Relays.Pass("a", List.of("b", "a"))))
                .withMessageContainingAll("'relay.pass'", "still deciding");
        app.run(new Relays.Pass("a", List.of("b")));

        assertThat(app.version("relay/a")).isEqualTo(2);
        assertThat(app.version("relay/b")).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "postgresql"})
    void aCommandThatIsSentAfterACommitHasATransactionOfItsOwn(String kind) {
        Site.App app = site.on(kind).start("bank", ACCOUNTS, "spring.datasource.hikari.auto-commit=false");
        Queue<String> heard = new ConcurrentLinkedQueue<>();
        app.bean(EventPublisher.class).subscribe("*", event -> heard.add(event.eventType()));
        app.run(new Open("a", 100));

        app.inTransaction(transaction ->
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void afterCommit() {
                        app.run(new Withdraw("a", 1));
                    }

                    @Override
                    public void afterCompletion(int status) {
                        app.run(new Withdraw("a", 10));
                    }
                }));

        assertBalance(app, "a", 89);
        app.bus().awaitIdle();
        assertThat(heard).hasSize(3);
    }

    @Test
    void aCallerWhoseSnapshotIsStaleIsToldSo() {
        Site.App app = site.on("postgresql")
                .start("bank", ACCOUNTS, "spring.datasource.hikari.transaction-isolation=TRANSACTION_REPEATABLE_READ");
        app.run(new Open("a", 100));

        assertThatExceptionOfType(ConcurrencyFailureException.class)
                .isThrownBy(() -> app.inTransaction(transaction -> {
                    app.jdbc().queryForList("select id from eda_event");
                    Site.together(1, thread -> app.run(new Withdraw("a", 1)));
                    app.run(new Withdraw("a", 10));
                }))
                .withMessageContaining("READ COMMITTED");
        assertBalance(app, "a", 99);
    }

    @Test
    void aCommandPassesMariadbsSnapshotIsolationAndLeavesItOnForTheCaller() {
        assumeTrue(DatabaseServer.mariadb().isMariadb(), "The server is a MySQL");
        Site.App app = site.on("mariadb")
                .start(
                        "bank",
                        ACCOUNTS,
                        "spring.datasource.hikari.connection-init-sql=set innodb_snapshot_isolation=on");
        app.run(new Open("a", 100));
        app.jdbc().execute("create table note (n int) select 0 as n");
        Runnable commandOnAStaleSnapshot = () -> {
            app.jdbc().queryForList("select n from note");
            Site.together(1, thread -> {
                app.run(new Withdraw("a", 1));
                app.jdbc().update("update note set n = n + 1");
            });
            app.run(new Withdraw("a", 10));
        };

        app.inTransaction(transaction -> commandOnAStaleSnapshot.run());
        assertBalance(app, "a", 89);

        assertThatException()
                .isThrownBy(() -> app.inTransaction(transaction -> {
                    commandOnAStaleSnapshot.run();
                    app.jdbc().update("update note set n = 0");
                }))
                .withMessageContaining("Record has changed since last read in table 'note'");
        assertBalance(app, "a", 88);
    }

    @Test
    void aLockedAggregateHoldsUpNoOther() {
        Site.App app = site.on("postgresql").start("bank", ACCOUNTS);
        app.run(new Open("a", 10));
        app.run(new Open("b", 10));
        AtomicReference<CompletableFuture<?>> blocked = new AtomicReference<>();

        app.inTransaction(transaction -> {
            app.run(new Withdraw("a", 1));
            blocked.set(
                    CompletableFuture.runAsync(() -> app.run(new Withdraw("a", 2)), task -> new Thread(task).start()));
            Site.soon()
                    .until(() ->
                            app.jdbc().queryForObject("select count(*) from pg_locks where not granted", Integer.class)
                                    > 0);
            Site.together(3, thread -> app.run(new Withdraw("b", 1)));
        });

        blocked.get().join();
        assertBalance(app, "a", 7);
        assertBalance(app, "b", 7);
    }

    @Test
    void loadsFromASnapshotAndRebuildsOneThatIsUnreadableOrOld() {
        Site.App first = site.on("h2").start("bank", ACCOUNTS);
        first.run(new Open("a", 100));
        IntStream.range(0, 42).forEach(n -> first.run(new Withdraw("a", 1)));
        EventStore store = first.bean(EventStore.class);
        assertThat(eventsAppliedByAFreshLoad()).isEqualTo(3);

        for (UnaryOperator<String> damage :
                List.<UnaryOperator<String>>of(text -> text.replace("}", ""), text -> "x" + text)) {
            EventStore.Snapshot good = store.snapshot("account/a").orElseThrow();
            store.saveSnapshot("account/a", new EventStore.Snapshot(good.version(), damage.apply(good.state())));
            assertThat(eventsAppliedByAFreshLoad()).isEqualTo(42);
            assertThat(eventsAppliedByAFreshLoad()).isZero();
        }
    }

    private long eventsAppliedByAFreshLoad() {
        Accounts.APPLIED.set(0);
        assertBalance(site.start("bank", ACCOUNTS), "a", 58);
        return Accounts.APPLIED.get();
    }

    record FromEuros() implements Upcaster {
        @Override
        public String eventType() {
            return "account.withdrawn";
        }

        @Override
        public int fromVersion() {
            return 1;
        }

        @Override
        public Map<String, Object> upcast(Map<String, Object> payload) {
            return Map.of("account", "a", "amount", 100 * (Integer) payload.get("euros"));
        }
    }

    @Test
    void oldEventsAreUpcastAndOutliveTheirDestinationsRetention() {
        Site.App app = site.on("h2").start("bank", ACCOUNTS, new FromEuros());
        app.run(new Open("a", 500));
        app.bean(EventStore.class)
                .append(
                        "account/a",
                        1,
                        List.of(EventEnvelope.builder("events", "account.debited")
                                .key("a")
                                .payload(Map.of("euros", 2))
                                .build()));
        app.bus().awaitIdle();
        Site.soon().until(() -> {
            app.bus().advance(Duration.ofDays(30));
            return app.jdbc().queryForObject("select count(*) from eda_log", Integer.class) == 1;
        });

        assertBalance(site.start("bank", ACCOUNTS, new FromEuros()), "a", 300);
        assertThat(app.bean(EventStore.class).read("account/a", 1))
                .singleElement()
                .satisfies(stored -> {
                    assertThat(stored.event().eventType()).isEqualTo("account.withdrawn");
                    assertThat(stored.event().payloadAs(Withdrawn.class)).isEqualTo(new Withdrawn("a", 200));
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "h2", "postgresql", "mariadb"})
    void anErasureFailsWhileTheEventStoreHoldsTheKey(String kind) {
        Site.App app = site.on(kind).start("bank", ACCOUNTS);
        String destination = app.run(new Open("a", 1)).get(0).event().destination();
        EdaOperations operations = app.bean(EdaOperations.class);

        assertThat(operations.erase(destination, "a").completion().join().error())
                .contains("except from the event store");
        assertThat(operations.erase(destination, "b").completion().join().state())
                .isEqualTo(Job.State.DONE);
    }

    /** As Kotlin compiles a class with a companion object. */
    @kotlin.Metadata
    static class Kotlinish {
        @SuppressWarnings("ConstantField")
        static final Inner Companion = new Inner();

        static class Inner {
            @CommandHandler
            void handle(Open command) {}
        }
    }

    @Test
    void aHandlerInACompanionObjectRefusesTheStart() {
        assertThatException()
                .isThrownBy(() -> site.on("memory").start("bank", Kotlinish.class))
                .withMessageContaining("Add @JvmStatic");
    }

    static class Rival {
        @CommandHandler
        void handle(Open command) {}
    }

    @Test
    void twoHandlersForOneTypeRefuseTheStart() {
        site.on("h2");
        assertThatException()
                .isThrownBy(() -> site.start("bank", ACCOUNTS, Rival.class))
                .withMessageContainingAll("two handlers for 'account.open'", "Rival.handle(Open)");

        site.start("bank", ACCOUNTS);
        assertThatException()
                .isThrownBy(() -> site.start("other", Rival.class))
                .withMessageContaining("the running application 'bank'");
    }
}
