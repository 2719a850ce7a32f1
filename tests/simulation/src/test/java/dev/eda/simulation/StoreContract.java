package dev.eda.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.eda.DeadLetterFilter;
import dev.eda.EventEnvelope;
import dev.eda.TenantNames;
import dev.eda.spi.Outgoing;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.Timers;
import dev.eda.store.Chain;
import dev.eda.store.Failure;
import dev.eda.store.LeaseStore;
import dev.eda.store.LeaseStore.Acquisition;
import dev.eda.store.OutboxStore;
import dev.eda.store.ParkedEvent;
import dev.eda.store.ParkedEvent.State;
import dev.eda.store.ParkedEvent.Status;
import dev.eda.store.Parking;
import dev.eda.store.Receipts;
import dev.eda.store.Roster;
import dev.eda.store.Storage;
import dev.eda.transport.Message;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.support.TransactionTemplate;

/** What the kernel relies on in its stores. The simulation proves something only while its own stores agree with the SQL ones. */
abstract class StoreContract {

    private static final Partition PARTITION = new Partition("orders", 0);
    private static final Instant NOW = Instant.parse("2027-03-01T00:00:00Z");
    private static final Chain CHAIN = new Chain("billing", "orders", "k");
    private static final Failure FAILURE = new Failure("java.io.IOException", "down", "", NOW);

    /** Empty stores, the application's transactions, and a way to let every lease run out. */
    record Stores(Storage storage, TransactionTemplate transactions, Runnable expireLeases) {}

    abstract void withStores(Consumer<Stores> test);

    @Test
    void aLeaseHasOneHolderUntilItRunsOutOrIsReleased() {
        withStores(stores -> {
            LeaseStore leases = stores.storage().leases();
            assertThat(List.of(leases.acquire("l", "a"), leases.acquire("other", "b")))
                    .containsOnly(Acquisition.CLEAN);
            assertThat(leases.acquire("l", "a")).isEqualTo(Acquisition.UNFINISHED);
            leases.release("l", "b", true);
            assertThat(leases.acquire("l", "b")).isEqualTo(Acquisition.REFUSED);
            assertThat(leases.renew("l", "b")).isFalse();

            stores.expireLeases().run();
            assertThat(leases.renew("l", "a"))
                    .as("nobody has taken it meanwhile")
                    .isTrue();

            stores.expireLeases().run();
            assertThat(leases.acquire("l", "b")).isEqualTo(Acquisition.UNFINISHED);
            leases.release("l", "b", true);
            assertThat(leases.renew("l", "a")).isFalse();
            assertThat(leases.acquire("l", "a")).isEqualTo(Acquisition.CLEAN);
            leases.release("l", "a", false);
            assertThat(leases.acquire("l", "b")).isEqualTo(Acquisition.UNFINISHED);
        });
    }

    @Test
    void aReceiptCountsOnlyIfItsTransactionCommits() {
        withStores(stores -> {
            Receipts receipts = stores.storage().receipts("g");
            Set<String> first = Set.of("e1");
            stores.transactions().executeWithoutResult(transaction -> {
                assertThat(receipts.record("charge", first)).isEqualTo(first);
                transaction.setRollbackOnly();
            });
            assertThat(receipts.find("charge", first)).isEmpty();
            stores.transactions().executeWithoutResult(transaction -> {
                assertThat(receipts.record("charge", first)).isEqualTo(first);
                assertThat(receipts.record("charge", first)).isEmpty();
            });
            stores.transactions().executeWithoutResult(transaction -> {
                assertThat(receipts.record("charge", first)).isEmpty();
                assertThat(receipts.record("mail", first)).isEqualTo(first);
            });
            assertThat(receipts.find("charge", Set.of("e1", "e2"))).isEqualTo(first);
            assertThat(stores.storage().receipts("other").find("charge", first)).isEmpty();
        });
    }

    @Test
    void ofManyReceiptsOnlyTheMissingOnesAreNew() {
        withStores(stores -> {
            Receipts receipts = stores.storage().receipts("g");
            Set<String> all =
                    IntStream.range(0, 700).mapToObj(n -> "e\"{" + n + ",}").collect(Collectors.toSet());
            Set<String> earlier = all.stream().filter(id -> id.contains("77")).collect(Collectors.toSet());
            stores.transactions().executeWithoutResult(transaction -> receipts.record("charge", earlier));

            Set<String> added = stores.transactions().execute(transaction -> receipts.record("charge", all));

            assertThat(added).hasSize(all.size() - earlier.size()).doesNotContainAnyElementsOf(earlier);
            assertThat(receipts.find("charge", all)).isEqualTo(all);
        });
    }

    @Test
    void anEventIsParkedOnceAndHoldsItsChain() {
        withStores(stores -> {
            Parking parking = stores.storage().parking("g");
            assertThat(parking.add(row("e1", Status.untried(NOW)))).isPresent();
            assertThat(parking.add(row("e1", Status.untried(NOW)))).isEmpty();

            Set<Long> hashes = new HashSet<>();
            parking.forEachChain(hashes::add);
            assertThat(hashes).containsExactly(CHAIN.hash());
            assertThat(parking.holds(CHAIN)).isTrue();
            assertThat(parking.holds(new Chain("billing", "orders", "other"))).isFalse();
            assertThat(due(parking)).hasSize(1);
            assertThat(parking.due(new Parking.Scope(Set.of(PARTITION), Set.of("charge")), NOW.minusMillis(1), 9))
                    .isEmpty();
            assertThat(parking.due(new Parking.Scope(Set.of(PARTITION), Set.of("mail")), NOW, 9))
                    .isEmpty();
            assertThat(parking.due(new Parking.Scope(Set.of(new Partition("orders", 1)), Set.of("charge")), NOW, 9))
                    .isEmpty();
        });
    }

    @Test
    void removingARowMakesTheNextOfItsChainDueUnlessItIsRolledBack() {
        withStores(stores -> {
            Parking parking = stores.storage().parking("g");
            long first = parking.add(row("e1", Status.untried(NOW))).orElseThrow();
            long second = parking.add(row("e2", Status.untried(null))).orElseThrow();
            Parking.Front front = parking.front(due(parking).get(0)).orElseThrow();
            assertThat(front.nextId()).isEqualTo(second);

            stores.transactions().executeWithoutResult(transaction -> {
                parking.removeInTransaction(front);
                transaction.setRollbackOnly();
            });
            assertThat(due(parking)).extracting(Parking.Due::id).containsExactly(first);
            stores.transactions().executeWithoutResult(transaction -> parking.removeInTransaction(front));
            assertThat(due(parking)).extracting(Parking.Due::id).containsExactly(second);

            parking.remove(parking.front(due(parking).get(0)).orElseThrow());
            assertThat(parking.holds(CHAIN)).isFalse();
            assertThat(parking.update(second, Status.untried(NOW))).isFalse();
        });
    }

    @Test
    void aDeadLetterIsDueOnlyOnceItIsReplayed() {
        withStores(stores -> {
            Parking parking = stores.storage().parking("g");
            long id = parking.add(row("e1", new Status(State.DEAD, null, 3, false, FAILURE)))
                    .orElseThrow();
            parking.setDue(id, NOW);
            assertThat(due(parking)).isEmpty();
            assertThat(parking.deadIds(DeadLetterFilter.all(), 0, 9)).containsExactly(id);

            assertThat(parking.revive(List.of(id), State.WAITING)).isOne();
            assertThat(parking.revive(List.of(id), State.WAITING)).isZero();

            assertThat(parking.front(due(parking).get(0)).orElseThrow().event().status())
                    .extracting(Status::state, Status::attempts, Status::replay)
                    .containsExactly(State.WAITING, 0, true);
        });
    }

    @Test
    void theEarliestOfEquallyDueRowsIsTheNewestAndRowsFollowTheirListener() {
        withStores(stores -> {
            Parking parking = stores.storage().parking("g");
            parking.add(row("e1", Status.untried(NOW)));
            long newest = parking.add(row("e2", Status.untried(NOW))).orElseThrow();
            parking.add(row("e3", Status.untried(NOW.plusSeconds(1))));
            assertThat(parking.earliest(new Parking.Scope(Set.of(PARTITION), Set.of("charge"))))
                    .map(Parking.Due::id)
                    .contains(newest);

            assertThat(parking.adopt(Set.of(PARTITION), listener -> "payments")).isEqualTo(Map.of("charge", 3L));

            assertThat(parking.holds(CHAIN)).isFalse();
            assertThat(parking.holds(new Chain("payments", "orders", "k"))).isTrue();
        });
    }

    @Test
    void anOutboxGivesItsOldestRowsUntilTheyAreDeleted() {
        withStores(stores -> {
            OutboxStore outbox = stores.storage().outbox("broker");
            outbox.publishTarget(new IdleReader())
                    .accept(Stream.of("a", "b", "a")
                            .map(destination -> new Outgoing(
                                    EventEnvelope.builder(destination, "placed").build(), new byte[] {1}))
                            .toList());

            OutboxStore.Batch two = outbox.oldest(2);
            assertThat(two.messages()).extracting(Message::destination).containsExactly("a", "b");
            assertThat(two.full()).isTrue();
            assertThat(outbox.destinations()).containsExactly("a", "b");
            assertThat(outbox.oldestOf("b", 9).ids()).containsExactly(two.ids().get(1));
            assertThat(outbox.oldestOf("a", 1).ids()).containsExactly(two.ids().get(0));
            assertThat(outbox.newest(Set.of("b"), Long.MAX_VALUE))
                    .isEqualTo(two.ids().get(1));

            outbox.delete(two.ids());
            assertThat(outbox.status(true).hasRows()).isTrue();
            outbox.delete(outbox.oldest(9).ids());
            assertThat(outbox.status(true).hasRows()).isFalse();
        });
    }

    @Test
    void dueRowsCanBeReadTenantByTenant() {
        withStores(stores -> {
            Parking parking = stores.storage().parking("g");
            int seconds = 0;
            for (String tenant : Arrays.asList("b", "a", null, "a b", "a")) {
                parking.add(
                        row(TenantNames.qualify(tenant, "e" + seconds), Status.untried(NOW.minusSeconds(seconds++))));
            }
            parking.add(row(TenantNames.qualify("c", "later"), Status.untried(NOW.plusSeconds(1))));

            assertThat(parking.dueByTenant(Set.of(PARTITION), "charge", null, NOW, 3))
                    .extracting(Parking.Due::tenant, Parking.Due::dueAt)
                    .containsExactly(
                            tuple(null, NOW.minusSeconds(2)),
                            tuple("a", NOW.minusSeconds(4)),
                            tuple("a", NOW.minusSeconds(1)));
            assertThat(parking.dueByTenant(Set.of(PARTITION), "charge", "a", NOW, 9))
                    .extracting(Parking.Due::tenant)
                    .containsExactly("a b", "b");
            assertThat(parking.due(new Parking.Scope(Set.of(PARTITION), Set.of("charge"), "a"), NOW, 9))
                    .hasSize(2);
            assertThat(parking.due(new Parking.Scope(Set.of(PARTITION), Set.of("charge"), Parking.NO_TENANT), NOW, 9))
                    .hasSize(1);
        });
    }

    @Test
    void anOutboxTakesEachRowOfATenantOverOnce() {
        withStores(stores -> {
            OutboxStore outbox = stores.storage().outbox("broker");
            List<Message> messages = Stream.of("e1", "e2", "e1")
                    .map(id -> new Message("orders", "k", "placed", id, new byte[] {1}))
                    .toList();

            outbox.takeOver(new OutboxStore.Batch(List.of(1L, 2L), messages.subList(0, 2), false));
            outbox.takeOver(new OutboxStore.Batch(List.of(1L, 2L, 3L), messages, false));

            assertThat(outbox.oldest(9).messages()).extracting(Message::eventId).containsExactly("e1", "e2", "e1");
        });
    }

    @Test
    void aTimerFiresOnceUnlessItsCancelCommits() {
        withStores(stores -> {
            OutboxStore outbox = stores.storage().outbox("broker");
            Timers timers = outbox.publishTarget(new IdleReader()).timers().orElseThrow();
            for (String type : List.of("cancelled", "replaced", "kept")) {
                Outgoing event =
                        new Outgoing(EventEnvelope.builder("orders", type).build(), new byte[] {1});
                timers.set(type.equals("cancelled") ? "one" : "two", NOW, null, event, null);
            }

            assertThat(timers.cancel("one", null).found()).isTrue();
            assertThat(outbox.status(false).nextDelayed()).isEqualTo(NOW);
            assertThat(outbox.releaseDue(NOW.minusMillis(1), (message, time) -> message))
                    .isZero();
            assertThat(outbox.releaseDue(NOW, (message, time) -> message)).isOne();
            assertThat(outbox.oldest(9).messages())
                    .extracting(Message::eventType)
                    .containsExactly("kept");
            assertThat(timers.cancel("two", null).found()).isFalse();
        });
    }

    @Test
    void aRosterRemembersANewerInstanceThatHasLeftAndForgetsAnOlderOne() {
        withStores(stores -> {
            Roster older = stores.storage().roster("g");
            Roster newer = stores.storage().roster("g");
            older.join(listeners("charge"));
            newer.join(listeners("mail"));
            assertThat(older.others()).containsExactly(new Roster.Member(listeners("mail"), true));

            newer.leave();
            await().pollInSameThread()
                    .untilAsserted(() ->
                            assertThat(older.others()).containsExactly(new Roster.Member(listeners("mail"), false)));

            Roster newest = stores.storage().roster("g");
            newest.join(listeners("index"));
            older.leave();
            await().pollInSameThread()
                    .untilAsserted(() -> assertThat(newest.others()).isEmpty());
        });
    }

    private static List<Roster.Entry> listeners(String id) {
        return List.of(new Roster.Entry(id, Set.of(), id, true, List.of()));
    }

    private static List<Parking.Due> due(Parking parking) {
        return parking.due(new Parking.Scope(Set.of(PARTITION), Set.of("charge")), NOW, 9);
    }

    private static ParkedEvent row(String eventId, Status status) {
        Message message = new Message("orders", "k", "placed", eventId, eventId.getBytes(UTF_8));
        return new ParkedEvent(0, "charge", CHAIN, new Received(PARTITION, 0, message, NOW), status);
    }

    private static final class IdleReader implements OutboxStore.Reader {
        @Override
        public long maxEventSize() {
            return PublishTarget.UNLIMITED;
        }

        @Override
        public void check(EventEnvelope event) {}

        @Override
        public void committed(boolean someDelayed) {}
    }
}
