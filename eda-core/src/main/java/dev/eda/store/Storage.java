package dev.eda.store;

import dev.eda.transport.TransportContext;
import dev.eda.workers.Workers;
import java.util.Map;
import java.util.Set;
import org.springframework.transaction.PlatformTransactionManager;

/** The application's database, which all its durable providers share. Thread-safe. */
public interface Storage {

    /** The name of the provider that {@link #log} gives. */
    String PROVIDER = "database";

    /** A bean by which a module offers storage. It is only opened if a durable provider is in use. */
    @FunctionalInterface
    interface Factory {
        Storage open(String namespace, String application, Workers workers);
    }

    LogTransport log(TransportContext context);

    /** Each provider has an outbox of its own. */
    OutboxStore outbox(String provider);

    LeaseStore leases();

    /** Opens the database of a tenant that has one of its own, and creates the tables there if that is allowed. */
    TenantStorage ofTenant(String tenant);

    /** Where the events wait that this provider has refused to take from its outbox. */
    Parking refused(String provider);

    Parking parking(String group);

    Receipts receipts(String group);

    RateStore rates(String group);

    Roster roster(String group);

    /** The namespace's groups that have this listener, each with whether it is running or has only lately been. */
    Map<String, Boolean> groupsWith(String listenerId);

    Pauses pauses();

    Deployments deployments();

    Inspection inspection();

    Maintenance maintenance();

    /** Whether that manager's transactions can also write receipts. */
    boolean joins(PlatformTransactionManager manager);

    /** How many listeners' transactions may be open at once without starving the application of connections. */
    int transactionLimit();

    /** False if it is itself in memory. */
    boolean survivesRestart();

    /** What {@link #saveRoutes} was last given; empty before the first start. */
    Map<String, String> routes();

    void saveRoutes(Map<String, String> providerByDestination);

    /** By destination, how many events here wait to be sent to that provider, or have come from it and aren't done. */
    Map<String, Long> backlog(String provider, Set<String> groups);

    /** Starts pruning. It may be called again after {@link #stop()}. */
    void start();

    void stop();
}
