package dev.eda.jdbc.inbox;

import dev.eda.jdbc.SqlDialect;
import dev.eda.jdbc.Statements;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What differs between databases for the table of receipts. */
interface ReceiptDialect {

    /** Writes a receipt for each key that has none or an expired one, and returns those keys. */
    Set<String> insert(Statements sql, String table, List<String> keys, boolean pending, long expiresAt, long now);

    static ReceiptDialect of(SqlDialect dialect) {
        return switch (dialect.product()) {
            case POSTGRESQL -> ReceiptDialect::insertAtOnce;
            case MYSQL, H2 -> ReceiptDialect::insertOneByOne;
        };
    }

    private static Set<String> insertAtOnce(
            Statements sql, String table, List<String> keys, boolean pending, long expiresAt, long now) {
        return new HashSet<>(sql.query(
                "insert into " + table + " as r (digest, pending, expires_at) select unnest(cast(? as text[])), ?, ?"
                        + " on conflict (digest) do update set pending = excluded.pending, expires_at = excluded.expires_at"
                        + " where r.expires_at <= ? returning digest",
                (row, n) -> row.getString(1),
                keys.toArray(String[]::new),
                pending,
                expiresAt,
                now));
    }

    /** The update goes first: on MySQL a refused insert keeps a shared lock, and two that then update deadlock. */
    private static Set<String> insertOneByOne(
            Statements sql, String table, List<String> keys, boolean pending, long expiresAt, long now) {
        String update = "update " + table + " set pending = ?, expires_at = ? where digest = ? and expires_at <= ?";
        String insert = "insert into " + table + " (digest, pending, expires_at) values (?, ?, ?)";
        Set<String> fresh = new HashSet<>();
        for (String key : keys) {
            if (sql.update(update, pending, expiresAt, key, now) > 0
                    || sql.insertIfAbsent(insert, key, pending, expiresAt)) {
                fresh.add(key);
            }
        }
        return fresh;
    }
}
