package dev.eda.deliver;

import dev.eda.RetryAfterException;
import dev.eda.TenantNames;
import dev.eda.spi.Listener;
import dev.eda.spi.Tenants;
import dev.eda.store.Receipts;
import dev.eda.transport.Received;
import dev.eda.workers.Workers;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A group's receipts, and what this instance knows about them. An event that is known to have none can go straight to
 * its listener, and have its receipt sent with the commit. This knowledge only saves work: the receipt's unique key is
 * what keeps an event from taking effect twice. Thread-safe.
 */
public final class GroupReceipts {

    /** For fewer events, the look-up would cost about as much as it saves. */
    private static final int FEWEST_TO_LOOK_UP = 3;

    /** At this size, the entries of events that have gone without an attempt are removed. */
    private static final int MAX_KNOWN = 50_000;

    private static final Duration WAIT_FOR_TWIN = Duration.ofMillis(250);
    private static final Duration LOOK_AGAIN_AFTER = Duration.ofSeconds(2);
    private static final Reference<Received> RUNNING = new WeakReference<>(null);

    private final Receipts store;
    private final Workers workers;
    private final Tenants tenants;
    private final Function<String, Receipts> ofOwnDatabase;

    /**
     * By listener and event id, the copy of the event that was fetched just before a look-up found no receipt. An attempt
     * at any copy takes the entry, since it may write the receipt.
     */
    private final Map<String, Map<String, Reference<Received>>> withoutReceipt = new ConcurrentHashMap<>();

    /** The function gives the receipts of a tenant that has a database of its own. */
    public GroupReceipts(Receipts store, Function<String, Receipts> ofOwnDatabase, Tenants tenants, Workers workers) {
        this.ofOwnDatabase = ofOwnDatabase;
        this.tenants = tenants;
        this.store = store;
        this.workers = workers;
    }

    /** Those of the shared database. */
    Receipts store() {
        return store;
    }

    /** Null unless the tenant has a database of its own. It may have to open that, so it comes before the transaction. */
    @Nullable
    Receipts inOwnDatabase(@Nullable String tenant) {
        return tenants.hasOwnDatabase(tenant) ? ofOwnDatabase.apply(tenant) : null;
    }

    /** A batch has its receipts written first, in one statement, and so has a listener with several names. */
    public boolean looksUp(Listener listener) {
        Listener.Transaction transaction = listener.options().transaction();
        return transaction != null
                && Dispatcher.maxBatchOf(listener) == 1
                && listener.aliases().isEmpty()
                && store.canRecordWithCommit(transaction.manager());
    }

    /** To be called with a listener's events of one fetch, before any of them is attempted. */
    public void lookUp(String listenerId, List<Received> events) {
        List<Received> fetched = events.stream()
                .filter(event -> ReceiptIds.needsOnlyOne(
                        TenantNames.nameOf(event.message().eventId())))
                .toList();
        if (fetched.size() < FEWEST_TO_LOOK_UP) {
            return;
        }
        Map<String, Reference<Received>> known = knownOf(listenerId);
        if (known.size() > MAX_KNOWN) {
            known.values().removeIf(copy -> copy.get() == null && !RUNNING.equals(copy));
        }
        // The entries come before the query, so that no attempt can begin unnoticed between the two.
        Set<String> ids = new HashSet<>();
        for (Received event : fetched) {
            ids.add(event.message().eventId());
            known.merge(
                    event.message().eventId(),
                    new WeakReference<>(event),
                    (old, copy) -> RUNNING.equals(old) ? old : copy);
        }
        for (String id : store.find(listenerId, ids)) {
            known.computeIfPresent(id, (unused, copy) -> RUNNING.equals(copy) ? copy : null);
        }
    }

    /**
     * Returns whether the event is known to have no receipt. {@link #end} has to follow, unless it throws. A copy of an
     * event that is running here waits for that attempt, as it would for a receipt that had been written first.
     */
    @SuppressWarnings("ReferenceEquality") // Another copy may be equal, and wasn't looked up.
    boolean begin(Listener listener, DecodedEvent event) {
        Map<String, Reference<Received>> known = knownOf(listener.id());
        String id = TenantNames.idOf(event.envelope());
        Reference<Received> copy = known.put(id, RUNNING);
        if (RUNNING.equals(copy) && !workers.waitUntil(() -> !RUNNING.equals(known.put(id, RUNNING)), WAIT_FOR_TWIN)) {
            throw new RetryAfterException(LOOK_AGAIN_AFTER);
        }
        return copy != null && event.source() != null && copy.get() == event.source();
    }

    void end(Listener listener, DecodedEvent event) {
        knownOf(listener.id()).remove(TenantNames.idOf(event.envelope()));
    }

    private Map<String, Reference<Received>> knownOf(String listenerId) {
        return withoutReceipt.computeIfAbsent(listenerId, unused -> new ConcurrentHashMap<>());
    }
}
