package dev.eda.webhooks.receipt;

import java.util.function.Supplier;
import org.springframework.dao.PessimisticLockingFailureException;

/** InnoDB locks the gaps between rows, so simultaneous duplicates can deadlock in whatever order they write. */
final class Deadlocks {

    private static final int ATTEMPTS = 5;

    private Deadlocks() {}

    /** The work must not be part of a larger transaction, which the database would have rolled back too. */
    static <T> T retrying(Supplier<T> work) {
        for (int attempt = 1; attempt < ATTEMPTS; attempt++) {
            try {
                return work.get();
            } catch (PessimisticLockingFailureException lost) {
                // The rival has gone on, and the next attempt sees what it wrote.
            }
        }
        return work.get();
    }
}
