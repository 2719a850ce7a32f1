package dev.eda.jdbc.store;

import dev.eda.jdbc.Database;
import dev.eda.store.LeaseStore;
import java.util.List;

/** Leases, by the database's clock. A free lease keeps the name of its last owner if that didn't finish its work. */
public record JdbcLeases(Database database) implements LeaseStore {

    private record Row(String owner, boolean expired) {}

    @Override
    public Acquisition acquire(String name, String owner) {
        List<Row> rows = database.own()
                .query(
                        "select coalesce(owner, ''), case when expires_at <= {now} then 1 else 0 end from eda_relay where application = ?",
                        (row, n) -> new Row(row.getString(1), row.getInt(2) == 1),
                        name);
        if (rows.isEmpty()) {
            String insert =
                    "insert into eda_relay (application, owner, expires_at) values (?, ?, " + Database.LEASE_END + ")";
            return database.own().insertIfAbsent(insert, name, owner) ? Acquisition.CLEAN : Acquisition.REFUSED;
        }
        String last = rows.get(0).owner();
        boolean taken = last.equals(owner)
                ? renew(name, owner)
                : rows.get(0).expired() && take(name, owner, last, " and expires_at <= {now}");
        return !taken ? Acquisition.REFUSED : last.isEmpty() ? Acquisition.CLEAN : Acquisition.UNFINISHED;
    }

    @Override
    public boolean renew(String name, String owner) {
        return take(name, owner, owner, "");
    }

    private boolean take(String name, String owner, String lastOwner, String condition) {
        String update = "update eda_relay set owner = ?, expires_at = " + Database.LEASE_END
                + " where application = ? and coalesce(owner, '') = ?";
        return database.own().update(update + condition, owner, name, lastOwner) > 0;
    }

    @Override
    public void release(String name, String owner, boolean finished) {
        database.own()
                .update(
                        "update eda_relay set owner = ?, expires_at = 0 where application = ? and owner = ?",
                        finished ? null : owner,
                        name,
                        owner);
    }
}
