package dev.eda.jdbc.store;

import dev.eda.jdbc.Database;
import dev.eda.spi.LeaseStore;

/** Leases, by the database's clock. */
public record JdbcLeases(Database database) implements LeaseStore {

    @Override
    public boolean acquire(String name, String owner) {
        return take(name, owner, "(owner = ? or expires_at <= {now})")
                || (database.own().number("select count(*) from eda_relay where application = ?", name) == 0
                        && database.own()
                                .insertIfAbsent(
                                        "insert into eda_relay (application, owner, expires_at) values (?, ?, "
                                                + Database.LEASE_END + ")",
                                        name,
                                        owner));
    }

    @Override
    public boolean renew(String name, String owner) {
        return take(name, owner, "owner = ?");
    }

    private boolean take(String name, String owner, String condition) {
        return database.own()
                        .update(
                                "update eda_relay set owner = ?, expires_at = " + Database.LEASE_END
                                        + " where application = ? and " + condition,
                                owner,
                                name,
                                owner)
                > 0;
    }

    @Override
    public void release(String name, String owner) {
        database.own()
                .update(
                        "update eda_relay set owner = null, expires_at = 0 where application = ? and owner = ?",
                        name,
                        owner);
    }
}
