package dev.eda.deliver;

import static java.util.Objects.requireNonNull;

import dev.eda.DeliveryContext;
import dev.eda.TenantNames;
import dev.eda.spi.CurrentEvent;
import dev.eda.spi.Listener;
import dev.eda.spi.Monitor;
import dev.eda.store.Receipts;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;

/** Runs a transactional listener so that its receipts, its writes and its events commit together, or not at all. */
final class ListenerTransactions {

    private final @Nullable GroupReceipts receipts;
    private final SharedCommits sharedCommits;
    private final Supplier<Monitor> monitor;

    /** The receipts are null where there is no database to keep them. */
    ListenerTransactions(@Nullable GroupReceipts receipts, SharedCommits sharedCommits, Supplier<Monitor> monitor) {
        this.receipts = receipts;
        this.sharedCommits = sharedCommits;
        this.monitor = monitor;
    }

    SharedCommits sharedCommits() {
        return sharedCommits;
    }

    void run(Listener listener, List<DecodedEvent> events, DeliveryContext context, Attempt attempt) throws Exception {
        Receipts own = receipts == null
                ? null
                : receipts.inOwnDatabase(events.get(0).envelope().tenant());
        if (receipts == null
                || own != null
                || !receipts.looksUp(listener)
                || !ReceiptIds.needsOnlyOne(events.get(0).envelope().eventId())) {
            Receipts store = own != null || receipts == null ? own : receipts.store();
            // A parked row is in the shared database, so it is removed after such a commit. The receipt covers the gap.
            inTransaction(
                    listener,
                    store,
                    own == null ? attempt.withCommit() : null,
                    () -> handle(listener, withoutDuplicates(store, listener, events), context, attempt));
            return;
        }
        boolean knownToBeNew = receipts.begin(listener, events.get(0));
        try {
            runOne(listener, events.get(0), knownToBeNew, context, attempt);
        } finally {
            receipts.end(listener, events.get(0));
        }
    }

    private void runOne(
            Listener listener, DecodedEvent event, boolean knownToBeNew, DeliveryContext context, Attempt attempt)
            throws Exception {
        Receipts store = requireNonNull(receipts).store();
        String id = TenantNames.idOf(event.envelope());
        AtomicBoolean recorded = new AtomicBoolean();
        AtomicBoolean returned = new AtomicBoolean();
        try {
            inTransaction(listener, store, attempt.withCommit(), () -> {
                recorded.set(knownToBeNew && store.recordWithCommit(listener.id(), id));
                handle(
                        listener,
                        recorded.get() ? List.of(event) : withoutDuplicates(store, listener, List.of(event)),
                        context,
                        attempt);
                returned.set(true);
            });
        } catch (Exception e) {
            if (recorded.get() && returned.get() && !requireNonNull(receipts).looksUp(listener)) {
                // The store has just found that the receipt has to come first, which isn't the event's fault.
                runOne(listener, event, false, context, attempt);
                return;
            }
            // Another instance may have handled the event since the look-up. This attempt then fails on the receipt, or
            // before that on what the listener has written there, and neither is the event's fault.
            boolean mayBeTwin = knownToBeNew && (!returned.get() || e instanceof DuplicateKeyException);
            if (!mayBeTwin || !hasReceipt(store, listener, id, e)) {
                throw e;
            }
            monitor.get().duplicate(listener.id());
        }
    }

    private static boolean hasReceipt(Receipts store, Listener listener, String eventId, Exception failure) {
        try {
            return !store.find(listener.id(), Set.of(eventId)).isEmpty();
        } catch (RuntimeException e) {
            failure.addSuppressed(e);
            return false;
        }
    }

    private interface Work {
        void run() throws Exception;
    }

    private void inTransaction(Listener listener, @Nullable Receipts store, @Nullable Runnable withCommit, Work work)
            throws Exception {
        Listener.Transaction transaction = requireNonNull(listener.options().transaction());
        CurrentEvent current = CurrentEvent.ofThread();
        Runnable outerAbort = current.abort();
        TransactionStatus status = transaction.manager().getTransaction(transaction.definition());
        try {
            try {
                if (store != null) {
                    current.setAbort(store.abortOfTransaction());
                }
                work.run();
                current.throwIfTimedOut();
                if (withCommit != null) {
                    withCommit.run();
                }
            } catch (Throwable failure) {
                // Spring would commit after a checked exception, and the retry would then find a receipt.
                rollBack(transaction.manager(), status, failure);
                throw failure;
            }
            transaction.manager().commit(status);
        } finally {
            current.setAbort(outerAbort);
        }
    }

    private void handle(Listener listener, List<DecodedEvent> events, DeliveryContext context, Attempt attempt)
            throws Exception {
        if (events.isEmpty()) {
            return;
        }
        if (listener.options().flow().sharesCommit()) {
            sharedCommits.handle(listener, events, attempt);
        } else {
            listener.handler().handle(DecodedEvent.envelopesOf(events), context);
        }
    }

    /** Writes the receipts at once, so that a second instance with the same event finds one taken before its listener runs. */
    private List<DecodedEvent> withoutDuplicates(
            @Nullable Receipts store, Listener listener, List<DecodedEvent> events) {
        if (store == null) {
            return events;
        }
        Set<String> ids = new LinkedHashSet<>();
        List<ReceiptIds> ofEvents =
                events.stream().map(event -> ReceiptIds.of(event.envelope())).toList();
        ofEvents.forEach(each -> ids.addAll(each.all()));
        Set<String> unseen = new HashSet<>(store.record(listener.id(), ids));
        // Under former ids too: an older instance may have handled the event, or be about to.
        for (String alias : listener.aliases()) {
            unseen.retainAll(store.record(alias, ids));
        }
        List<DecodedEvent> fresh = new ArrayList<>(events.size());
        for (int i = 0; i < events.size(); i++) {
            if (ofEvents.get(i).claimFrom(unseen)) {
                fresh.add(events.get(i));
            } else {
                monitor.get().duplicate(listener.id());
            }
        }
        return fresh;
    }

    private static void rollBack(PlatformTransactionManager manager, TransactionStatus status, Throwable failure) {
        try {
            manager.rollback(status);
        } catch (RuntimeException e) {
            failure.addSuppressed(e);
        }
    }
}
