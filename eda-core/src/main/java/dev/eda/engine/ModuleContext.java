package dev.eda.engine;

import dev.eda.EventPublisher;
import dev.eda.EventScheduler;
import dev.eda.codec.Payloads;
import dev.eda.deliver.Delivery;
import dev.eda.deliver.EventReader;
import dev.eda.publish.Publisher;
import dev.eda.spi.Monitor;
import dev.eda.spi.Provider;
import dev.eda.spi.Tenants;
import dev.eda.store.Storage;
import dev.eda.workers.Workers;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** All that a module above the kernel may use of it, apart from registering listeners. It is a bean. Thread-safe. */
public interface ModuleContext {

    EngineSettings settings();

    Workers workers();

    Tenants tenants();

    Payloads payloads();

    EventPublisher publisher();

    EventScheduler scheduler();

    /** The steps of publishing, one by one. */
    Publisher pipeline();

    EventReader reader();

    /** Runs a listener as the bus would, with its interceptors but no receipt, for a module that has its own events. */
    Delivery delivery();

    Monitor monitor();

    /** Nothing if the destination's events stay in this process. */
    Optional<Provider> providerOf(String destination);

    /** Returns a test for whether that durable provider has all of these destinations' events that the tenant has committed by now. */
    BooleanSupplier sentSoFar(@Nullable String tenant, String provider, Set<String> destinations);

    /** Null if no durable provider is in use, or there is no database. */
    @Nullable
    Storage storage();

    /** Says that the module has made a parked event due. */
    void lookAtParking();

    /** It waits for a start that is under way. */
    boolean isConsuming();

    /** Has the action run when a tenant's own database is opened, which is before that tenant's transactions take their connections. It must not throw. */
    void onTenantDatabaseOpened(Consumer<String> action);
}
