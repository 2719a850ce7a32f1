package dev.eda.engine;

import static java.util.Objects.requireNonNull;

import dev.eda.broker.BrokerDeadLetters;
import dev.eda.broker.BrokerProvider;
import dev.eda.deliver.ConsumerContext;
import dev.eda.deliver.DeadLetterSource;
import dev.eda.deliver.ParkedDeadLetters;
import dev.eda.relay.CronEvents;
import dev.eda.relay.LogProvider;
import dev.eda.relay.TenantDatabases;
import dev.eda.spi.Provider;
import dev.eda.store.Storage;
import dev.eda.transport.CompactionKeys;
import dev.eda.transport.Destination;
import dev.eda.transport.TransportContext;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The durable providers that are in use, and the database that they share. Thread-safe. */
public final class Providers {

    private final EngineSettings settings;
    private final EngineParts parts;
    private final ConsumerContext context;
    private final @Nullable Storage storage;
    private final TenantDatabases tenantDatabases;
    private final Map<String, Provider> all = new LinkedHashMap<>();
    private final Map<String, BrokerProvider> brokers = new LinkedHashMap<>();

    Providers(EngineSettings given, EngineParts parts, ConsumerContext context) {
        this.parts = parts;
        this.context = context;
        List<String> names = given.providersInUse().stream()
                .filter(name -> !EngineSettings.isInProcess(name))
                .toList();
        Storage.Factory factory = names.isEmpty() ? null : parts.storage();
        Storage asGiven =
                factory == null ? null : factory.open(given.namespace(), given.application(), parts.workers());
        this.settings = names.isEmpty()
                ? given
                : given.storedAs(
                        StoredIdentity.of(given.identity(), given.succession().formerGroups(), asGiven));
        this.storage = factory == null || settings.storedName().equals(given.application())
                ? asGiven
                : factory.open(given.namespace(), settings.storedName(), parts.workers());
        CronEvents cronEvents = new CronEvents(parts.serializer());
        for (String name : names) {
            if (name.equals(Storage.PROVIDER)) {
                all.put(
                        name,
                        new LogProvider(
                                requireNonNull(storage).log(contextOf(name)),
                                storage.outbox(name),
                                cronEvents,
                                parts.workers()));
            } else {
                all.put(
                        name,
                        brokers.computeIfAbsent(
                                name, same -> newBroker(name, storage).orElseThrow()));
            }
        }
        this.tenantDatabases = new TenantDatabases(parts.tenants(), storage, all, cronEvents, parts.workers());
    }

    /** Nothing if that broker's module is missing. */
    Optional<BrokerProvider> newBroker(String name, @Nullable Storage outbox) {
        return parts.brokers().stream()
                .filter(factory -> factory.name().equals(name))
                .findFirst()
                .map(factory -> new BrokerProvider(
                        factory,
                        contextOf(name),
                        outbox,
                        parts.serializer(),
                        parts.payloads().mapper(),
                        context));
    }

    private TransportContext contextOf(String provider) {
        Predicate<String> serves =
                destination -> settings.providerOf(destination).equals(provider);
        Map<String, Destination> destinations = new HashMap<>(settings.destinations());
        destinations.keySet().removeIf(serves.negate());
        return new TransportContext(
                provider,
                settings.namespace(),
                destinations,
                serves,
                settings.brokers().mayCreate(),
                settings.limits().maxEventSize(),
                parts.workers(),
                new CompactionKeys(parts.serializer()));
    }

    /** The given ones, with the names under which the application's progress is stored. */
    EngineSettings settings() {
        return settings;
    }

    /** Null if no durable provider is in use, or there is no database. */
    public @Nullable Storage storage() {
        return storage;
    }

    TenantDatabases tenantDatabases() {
        return tenantDatabases;
    }

    /** By name. */
    public Map<String, Provider> all() {
        return Collections.unmodifiableMap(all);
    }

    /** Where a group has its dead letters on this broker, if there is no database. */
    BrokerDeadLetters deadLetterTopic(String provider, String group) {
        return requireNonNull(brokers.get(provider)).deadLetters(group);
    }

    /** A group's dead letters on all brokers. The group may be another application's. */
    public List<DeadLetterSource> deadLetterTopicsOf(String group) {
        return storage != null
                ? List.of()
                : brokers.values().stream()
                        .<DeadLetterSource>map(broker -> broker.deadLetters(group))
                        .toList();
    }

    /** The events that brokers have refused to take from the outbox. */
    public List<DeadLetterSource> refused() {
        return storage == null
                ? List.of()
                : brokers.entrySet().stream()
                        .<DeadLetterSource>map(broker -> new ParkedDeadLetters(
                                storage.refused(broker.getKey()),
                                context.reader(),
                                broker.getValue().sending()::wakeUp))
                        .toList();
    }

    void start() {
        all.values().forEach(Provider::start);
        tenantDatabases.start();
        if (storage != null) {
            storage.start();
        }
    }

    void stop() {
        tenantDatabases.stop();
        all.values().forEach(Provider::stop);
        if (storage != null) {
            storage.stop();
        }
    }

    void close() {
        all.values().forEach(Provider::close);
    }
}
