package dev.eda.jdbc.outbox;

import dev.eda.EventPublishException;
import org.jspecify.annotations.Nullable;

/** A connection doesn't lead to the outbox that the relay reads. Nothing has been written on it. */
public final class NotRelayedException extends EventPublishException {

    NotRelayedException(@Nullable Throwable cause) {
        super("Nothing would relay the event: this thread's connection leads to a replica, or to another database or"
                + " schema than the one in which EDA reads its outbox. With a schema or a database for each tenant, declare"
                + " a TenantContext bean, list the latter in its tenantsWithOwnDatabase(), and enter the tenant before"
                + " the transaction begins. With a replica,"
                + " set spring.jpa.open-in-view=false, so that a request doesn't keep the replica's connection.");
        initCause(cause);
    }
}
