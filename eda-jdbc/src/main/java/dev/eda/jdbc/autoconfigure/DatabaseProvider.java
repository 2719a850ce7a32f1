package dev.eda.jdbc.autoconfigure;

import dev.eda.jdbc.CallerConnections;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.log.EventLog;
import dev.eda.jdbc.outbox.DelayedOutbox;
import dev.eda.jdbc.outbox.Outbox;
import dev.eda.jdbc.outbox.OutboxOutlet;
import dev.eda.jdbc.outbox.Relay;
import dev.eda.jdbc.store.JdbcParking;
import dev.eda.jdbc.store.JdbcReceipts;
import dev.eda.jdbc.store.JdbcRoster;
import dev.eda.spi.EngineClock;
import dev.eda.spi.Outlet;
import dev.eda.spi.Parking;
import dev.eda.spi.Provider;
import dev.eda.spi.ProviderFactory;
import dev.eda.spi.Receipts;
import dev.eda.spi.Roster;
import dev.eda.spi.Transport;
import dev.eda.spi.Workload;
import java.time.Duration;
import org.springframework.transaction.PlatformTransactionManager;

/** The {@code database} provider's parts, wired together. */
final class DatabaseProvider implements Provider {

    private final Database database;
    private final String namespace;
    private final int poolSize;
    private final EngineClock clock;
    private final EventLog log;
    private final Relay relay;
    private final Outlet outlet;
    private final Housekeeping housekeeping;

    DatabaseProvider(Database database, ProviderFactory.Context context, int poolSize, Duration receiptRetention) {
        this.database = database;
        this.namespace = context.namespace();
        this.poolSize = poolSize;
        this.clock = context.clock();
        String application = Database.scoped(namespace, context.application());
        Outbox outbox = new Outbox(database, application);
        DelayedOutbox delayed = new DelayedOutbox(database, outbox, application);
        this.log = new EventLog(database, namespace, context.destinations(), clock);
        this.relay = new Relay(outbox, delayed, log.forwarder(outbox, application), clock);
        this.outlet = new OutboxOutlet(database, outbox, delayed, relay, clock);
        this.housekeeping = new Housekeeping(database, namespace, receiptRetention, clock);
    }

    @Override
    public Outlet outlet() {
        return outlet;
    }

    @Override
    public Transport transport() {
        return log;
    }

    @Override
    public Parking parking(String group) {
        return new JdbcParking(database, Database.scoped(namespace, group));
    }

    @Override
    public Receipts receipts(String group) {
        housekeeping.lookAfter(Database.scoped(namespace, group));
        return new JdbcReceipts(database, Database.scoped(namespace, group), clock);
    }

    @Override
    public Roster roster(String group) {
        return new JdbcRoster(database, Database.scoped(namespace, group));
    }

    @Override
    public boolean joins(PlatformTransactionManager manager) {
        return new CallerConnections(database).isCoveredBy(manager);
    }

    @Override
    public int transactionLimit() {
        return Math.max(1, poolSize / 2);
    }

    @Override
    public boolean survivesRestart() {
        return !database.isInMemory();
    }

    @Override
    public Workload workload() {
        return relay.workload();
    }

    @Override
    public void start() {
        relay.start();
        housekeeping.start();
    }

    @Override
    public void stop() {
        housekeeping.stop();
        relay.stop();
        log.stop();
    }
}
