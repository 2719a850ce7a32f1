package dev.eda.benchmarks.workload;

import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The work of a transactional listener. An event counts as handled when its row is committed. */
public final class Shipments {

    /** The listener's own write. */
    interface Writer {
        void write(long id, String customer);
    }

    private final Writer writer;
    private final Tally tally;

    Shipments(Writer writer, Tally tally) {
        this.writer = writer;
        this.tally = tally;
    }

    public void ship(long id, String customer) {
        // A clock that started at the first commit would miss the work of a whole batch.
        tally.startClock();
        writer.write(id, customer);
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                tally.handled(0, id);
            }
        });
    }
}
