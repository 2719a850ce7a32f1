package dev.eda.spi;

import org.jspecify.annotations.Nullable;
import org.springframework.transaction.PlatformTransactionManager;

/** What an {@link PublishTarget} may know about the publisher's transaction. */
public interface TransactionInfo {

    /** Its manager, or null if that isn't a bean, in which case the engine can't tell the transaction's phase. */
    @Nullable
    PlatformTransactionManager manager();

    boolean isReadOnly();
}
