package dev.eda.jdbc.outbox;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.Statements;
import java.util.UUID;

/**
 * The right to relay one outbox. It only spares duplicates: every relay sends a key's oldest rows first, so two at once
 * can't change the order in which events are first seen. One thread uses it.
 */
public final class RelayLease {

    private final Statements sql;
    private final String outbox;
    private final String instance = UUID.randomUUID().toString();

    private boolean rowExists;
    private boolean held;
    private long renewedAt;

    public RelayLease(Database database, String outbox) {
        this.sql = database.own();
        this.outbox = outbox;
    }

    boolean isHeld() {
        return held;
    }

    /** Renews a lease that is held, when that is due, and returns whether nobody else can have had it meanwhile. */
    public boolean keep() {
        if (held && System.nanoTime() - renewedAt >= Database.HEARTBEAT.toNanos()) {
            take("owner = ?");
        }
        return held;
    }

    public boolean acquire() {
        if (!rowExists) {
            sql.insertIfAbsent("insert into eda_relay (application, expires_at) values (?, 0)", outbox);
            rowExists = true;
        }
        return take("(owner = ? or expires_at <= {now})");
    }

    private boolean take(String condition) {
        held = false;
        renewedAt = System.nanoTime();
        held = sql.update(
                        "update eda_relay set owner = ?, expires_at = " + Database.LEASE_END
                                + " where application = ? and " + condition,
                        instance,
                        outbox,
                        instance)
                > 0;
        return held;
    }

    public void release() {
        if (held) {
            held = false;
            sql.update(
                    "update eda_relay set owner = null, expires_at = 0 where application = ? and owner = ?",
                    outbox,
                    instance);
        }
    }

    /** After a database error, even the row may be gone. */
    void doubt() {
        rowExists = false;
        renewedAt = System.nanoTime() - Database.HEARTBEAT.toNanos();
    }
}
