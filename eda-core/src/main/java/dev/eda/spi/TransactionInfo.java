package dev.eda.spi;

import org.jspecify.annotations.Nullable;
import org.springframework.transaction.PlatformTransactionManager;

/** What a {@link PublishTarget} or a store may know about a transaction. It is one of that transaction's synchronizations. */
public interface TransactionInfo {

    /** Its manager, or null if that isn't a bean, in which case the engine can't tell the transaction's phase. */
    @Nullable
    PlatformTransactionManager manager();

    boolean isReadOnly();

    /** Whether the thread is in a callback after its end, and still holds its connection. */
    boolean hasEnded();

    /**
     * Has something written just before the commit, after every callback. There can be one such write.
     *
     * @return false if the transaction's manager doesn't report that moment
     */
    boolean writeLast(LastWrite write);

    /** Takes that write over, for a target that commits along with its events and has to send it first. */
    @Nullable
    LastWrite takeLastWrite();

    @FunctionalInterface
    interface LastWrite {
        /** If only the manager's own commit follows, the write may be sent along with a commit. */
        void run(boolean onlyCommitFollows);
    }
}
