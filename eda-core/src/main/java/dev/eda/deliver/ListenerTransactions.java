package dev.eda.deliver;

import dev.eda.DeliveryContext;
import dev.eda.EventEnvelope;
import dev.eda.spi.CurrentEvent;
import dev.eda.spi.Listener;
import dev.eda.spi.Monitor;
import dev.eda.store.Receipts;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;

/** Runs a transactional listener so that its receipt, its writes and its events commit together, or not at all. */
public final class ListenerTransactions {

    private final @Nullable Receipts receipts;

    private final Supplier<Monitor> monitor;

    /**
     * Creates the runner.
     *
     * @param receipts null where there is no database to keep them
     *
     */
    public ListenerTransactions(@Nullable Receipts receipts, Supplier<Monitor> monitor) {
        this.monitor = monitor;
        this.receipts = receipts;
    }

    void run(
            Listener.Transaction transaction,
            Listener listener,
            List<EventEnvelope> events,
            DeliveryContext context,
            Attempt attempt)
            throws Exception {
        CurrentEvent current = CurrentEvent.ofThread();
        Runnable outerAbort = current.abort();
        TransactionStatus status = transaction.manager().getTransaction(transaction.definition());
        try {
            try {
                if (receipts != null) {
                    current.setAbort(receipts.abortOfTransaction());
                }
                List<EventEnvelope> fresh = withoutDuplicates(listener, events);
                if (!fresh.isEmpty()) {
                    listener.handler().handle(fresh, context);
                }
                current.throwIfTimedOut();
                if (attempt.withCommit() != null) {
                    attempt.withCommit().run();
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

    /** The receipt goes in first, so that a second instance with the same event finds it taken before its listener runs. */
    private List<EventEnvelope> withoutDuplicates(Listener listener, List<EventEnvelope> events) {
        if (receipts == null) {
            return events;
        }
        List<EventEnvelope> fresh = new ArrayList<>(events.size());
        for (EventEnvelope event : events) {
            // Under former ids too: an older instance may have handled the event, or be about to.
            boolean first = receipts.record(listener.id(), event.eventId());
            for (String alias : listener.aliases()) {
                first &= receipts.record(alias, event.eventId());
            }
            if (first) {
                fresh.add(event);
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
