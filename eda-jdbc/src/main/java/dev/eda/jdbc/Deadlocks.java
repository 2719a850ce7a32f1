package dev.eda.jdbc;

import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.springframework.dao.PessimisticLockingFailureException;

/**
 * Runs a transaction again that the database has chosen as a deadlock's victim. InnoDB also locks the gaps between
 * rows, so transactions that insert the same key can deadlock in whatever order they write.
 */
public final class Deadlocks {

    private static final int ATTEMPTS = 5;

    private Deadlocks() {}

    /** The work must not be part of a larger transaction, which the database would have rolled back too. */
    public static <T> T retrying(Supplier<T> work) {
        return retrying(work, () -> true);
    }

    /** The same for work that can be repeated only up to some point. The test is made after each deadlock. */
    public static <T> T retrying(Supplier<T> work, BooleanSupplier isRepeatable) {
        for (int attempt = 1; ; attempt++) {
            try {
                return work.get();
            } catch (PessimisticLockingFailureException e) {
                if (attempt == ATTEMPTS || !isRepeatable.getAsBoolean()) {
                    throw e;
                }
            }
        }
    }
}
