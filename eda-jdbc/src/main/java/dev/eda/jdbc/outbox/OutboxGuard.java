package dev.eda.jdbc.outbox;

import static java.util.Objects.requireNonNull;

import dev.eda.EventPublishException;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.Statements;
import dev.eda.workers.Workers;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.datasource.DataSourceUtils;

/**
 * Keeps events out of an outbox that nobody relays, such as a tenant's or a replica's. Nothing that is stored can tell
 * it from the relayed one, of which it may be a copy, so the guard goes by where the tables are.
 *
 * <p>A connection can change its database or schema at any time, so each insert compares those itself. Its server is
 * compared once for each address. Comparing that in the insert would make it fail after every failover.
 */
public final class OutboxGuard {

    private static final int LOOK_UP_SECONDS = 5;

    private record Location(String server, String schema) {}

    private final Database database;
    private final Workers workers;
    private final String schemaSql;
    private final String locationSql;
    private final Map<String, Boolean> relayedByAddress = new ConcurrentHashMap<>();
    private final Map<Connection, String> addresses = Collections.synchronizedMap(new WeakHashMap<>());
    private final Statements own;
    private final Statements joined;
    private final Statements committing;
    private final Statements borrowed;
    private volatile Location relayed;

    public OutboxGuard(Database database, Workers workers) {
        this.workers = workers;
        this.database = database;
        this.schemaSql = database.dialect().schemaOfOutbox(database.names());
        this.locationSql = database.names().apply("select " + database.dialect().serverName() + ", " + schemaSql);
        this.relayed = database.onOwnConnection(connection -> {
            relayedByAddress.put(addressOf(connection), true);
            return locationOf(connection);
        });
        this.own = check(database.own());
        this.joined = check(database.joined());
        this.committing = check(database.committing());
        this.borrowed = database.joined().through(this::checkedUnlessRefusedBefore);
    }

    /** As {@link Database#own()}, for inserts. They throw {@link NotRelayedException} in the wrong place. */
    Statements own() {
        return own;
    }

    /** The same for {@link Database#joined()}. */
    Statements joined() {
        return joined;
    }

    /** The same for {@link Database#committing()}. */
    public Statements committing() {
        return committing;
    }

    /** The same for a caller that has another connection to turn to, so that a refusal needn't be checked again. */
    Statements borrowed() {
        return borrowed;
    }

    /** The same for any statements. */
    public Statements check(Statements inserts) {
        return inserts.through(this::checked);
    }

    /** Whether the connection is known to lead to the relayed server. It asks only the driver. */
    public boolean isKnownAddress(Connection connection) throws SQLException {
        return relayedByAddress.getOrDefault(addressOf(connection), false);
    }

    /**
     * An insert's value, whose parameters are a time and {@link #schema()}. In another schema it overflows, which is an
     * error in every SQL mode, quotes no payload, and stops a commit that was sent along with the insert.
     */
    public String checkedTime() {
        return "? * case when " + schemaSql + " = ? then 1 else " + Long.MAX_VALUE + " end";
    }

    public String schema() {
        return relayed.schema();
    }

    private <T> T checkedUnlessRefusedBefore(Connection connection, ConnectionCallback<T> insert) throws SQLException {
        if (!relayedByAddress.getOrDefault(addressOf(connection), true)) {
            throw new NotRelayedException(null);
        }
        return checked(connection, insert);
    }

    private <T> T checked(Connection connection, ConnectionCallback<T> insert) throws SQLException {
        try {
            String address = addressOf(connection);
            // An address that was refused is checked again, since a replica can become the primary.
            if (!relayedByAddress.getOrDefault(address, false)) {
                boolean same = isRelayed(locationOf(connection));
                relayedByAddress.put(address, same);
                if (!same) {
                    throw new NotRelayedException(null);
                }
            }
            return requireNonNull(insert.doInConnection(connection));
        } catch (SQLException e) {
            if (database.dialect().isWrongPlace(e)) {
                throw new NotRelayedException(e);
            }
            throw e;
        }
    }

    /** It is remembered for each connection, since MariaDB's driver takes longer to build its URL than to run an insert. */
    private String addressOf(Connection connection) throws SQLException {
        Connection physical = DataSourceUtils.getTargetConnection(connection).unwrap(Connection.class);
        String address = addresses.get(physical);
        if (address == null) {
            address = database.dialect().addressOf(connection.getMetaData());
            addresses.put(physical, address);
        }
        return address;
    }

    private Location locationOf(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(locationSql)) {
            row.next();
            return new Location(row.getString(1), String.valueOf(row.getString(2)));
        }
    }

    private boolean isRelayed(Location found) {
        // The relay's server may have changed since it was last asked.
        return found.equals(relayed) || (found.schema().equals(schema()) && found.equals(lookUpRelayed()));
    }

    /** It takes a thread that inherits nothing from the caller's, by whose state the DataSource routes. */
    private Location lookUpRelayed() {
        FutureTask<Location> lookUp = new FutureTask<>(() -> {
            Location found =
                    new Location(database.onOwnConnection(this::locationOf).server(), schema());
            relayed = found;
            return found;
        });
        workers.startDaemon("eda-outbox-check", lookUp);
        try {
            return lookUp.get(LOOK_UP_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new EventPublishException("Interrupted while finding out which server has EDA's outbox", e);
        } catch (ExecutionException | TimeoutException e) {
            throw new EventPublishException(
                    "The DataSource's default target doesn't answer, so EDA can't tell whether this thread's"
                            + " connection leads to the outbox that it relays",
                    e);
        }
    }
}
