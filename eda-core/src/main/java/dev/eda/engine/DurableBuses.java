package dev.eda.engine;

import static java.util.Objects.requireNonNull;

import dev.eda.EdaListener;
import dev.eda.broker.BrokerProvider;
import dev.eda.codec.Upcasters;
import dev.eda.consume.ConsumerContext;
import dev.eda.consume.ConsumerState;
import dev.eda.deliver.DeadLetterSource;
import dev.eda.deliver.ParkedDeadLetters;
import dev.eda.deliver.ParkedMail;
import dev.eda.operate.Buses;
import dev.eda.spi.CompactionKeys;
import dev.eda.spi.Deployments;
import dev.eda.spi.Destination;
import dev.eda.spi.Listener;
import dev.eda.spi.Membership;
import dev.eda.spi.Provider;
import dev.eda.spi.ProviderContext;
import dev.eda.spi.Storage;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The durable providers that are in use, and the database that they share. */
final class DurableBuses implements Buses {

    private final EngineSettings settings;
    private final EngineParts parts;
    private final ConsumerContext context;
    private final Deployments.Identity identity;
    private final Memberships memberships;
    private final @Nullable GroupChanges groupChanges;
    private final @Nullable Storage storage;
    private final @Nullable PauseWatcher pauses;
    private final Map<String, DurableBus> byProvider = new LinkedHashMap<>();

    DurableBuses(EngineSettings given, EngineParts parts, ConsumerContext context) {
        this.parts = parts;
        this.context = context;
        List<String> names = given.providersInUse().stream()
                .filter(name -> !EngineSettings.isInProcess(name))
                .toList();
        Storage.Factory factory = names.isEmpty() ? null : parts.storage();
        Storage asGiven =
                factory == null ? null : factory.open(given.namespace(), given.application(), parts.workers());
        this.identity = new Deployments.Identity(given.groupOrApplication(), given.application());
        this.settings = names.isEmpty()
                ? given
                : given.storedAs(StoredIdentity.of(identity, given.succession().formerGroups(), asGiven));
        this.storage = factory == null || settings.storedName().equals(given.application())
                ? asGiven
                : factory.open(given.namespace(), settings.storedName(), parts.workers());
        boolean startsAtTheEnd = settings.succession().start() == EdaListener.Start.LATEST;
        this.memberships = new Memberships(
                new Membership(
                        settings.groupOrApplication(),
                        startsAtTheEnd ? EdaListener.Start.LATEST : EdaListener.Start.EARLIEST,
                        false),
                parts.listeners());
        GroupStores shared = storage == null
                ? null
                : new DatabaseStores(storage, new Semaphore(storage.transactionLimit()), context);
        for (String name : names) {
            Provider provider = name.equals(Storage.PROVIDER)
                    ? requireNonNull(storage).log(contextOf(name))
                    : broker(name, storage).orElseThrow();
            byProvider.put(
                    name,
                    new DurableBus(
                            provider,
                            shared != null ? shared : new BrokerStores((BrokerProvider) provider, context),
                            memberships));
        }
        this.pauses = storage == null
                ? null
                : new PauseWatcher(storage.pauses(), memberships, byProvider.values(), parts.workers());
        this.groupChanges = storage == null || !settings.consumersEnabled()
                ? null
                : new GroupChanges(settings, memberships, storage, providers().values(), parts.workers());
    }

    /** The given ones, with the names under which the application's progress is stored. */
    EngineSettings settings() {
        return settings;
    }

    private ProviderContext contextOf(String provider) {
        Predicate<String> serves =
                destination -> settings.providerOf(destination).equals(provider);
        Map<String, Destination> destinations = new HashMap<>(settings.destinations());
        destinations.keySet().removeIf(serves.negate());
        return new ProviderContext(
                provider,
                settings.namespace(),
                destinations,
                serves,
                settings.brokers().mayCreate(),
                settings.limits().maxEventSize(),
                parts.workers(),
                new CompactionKeys(parts.serializer()));
    }

    private Optional<BrokerProvider> broker(String name, @Nullable Storage outbox) {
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

    Collection<DurableBus> all() {
        return byProvider.values();
    }

    DurableBus of(String provider) {
        return requireNonNull(byProvider.get(provider));
    }

    /** Compares the application with its last start. It refuses what would lose, repeat or misread events. */
    void checkChanges(Upcasters upcasters) {
        if (byProvider.isEmpty()) {
            return;
        }
        if (groupChanges != null) {
            groupChanges.refuseUnexplainedRename();
        }
        new ProviderChanges(settings, storage, parts.brokers(), name -> broker(name, null))
                .check(memberships.durableGroups());
        if (storage != null) {
            if (groupChanges != null) {
                groupChanges.apply();
            }
            upcasters.expect(new ShapeChanges(settings, parts, memberships, storage, providers()).check());
            storage.deployments()
                    .saveIdentity(
                            identity, new Deployments.Identity(settings.groupOrApplication(), settings.storedName()));
        }
    }

    void listenersAdded() {
        all().forEach(DurableBus::listenersAdded);
        if (groupChanges != null) {
            groupChanges.recordNewListeners();
        }
    }

    void startPublishing() {
        all().forEach(bus -> bus.startPublishing(settings.consumersEnabled()));
        if (storage != null) {
            storage.start();
            requireNonNull(pauses).start();
        }
    }

    /** All are told before any is waited for, so that they wind down side by side. */
    void stopConsuming() {
        all().stream().map(DurableBus::stopConsuming).toList().forEach(Runnable::run);
    }

    void stopPublishing() {
        all().forEach(DurableBus::stopPublishing);
        if (storage != null) {
            requireNonNull(pauses).stop();
            storage.stop();
        }
    }

    Stream<DeadLetterSource> deadLetters() {
        Set<String> groups = groups();
        if (storage == null) {
            return groups.stream().flatMap(group -> deadLetterTopicsOf(group).stream());
        }
        Stream<DeadLetterSource> refused = byProvider.keySet().stream()
                .filter(name -> !name.equals(Storage.PROVIDER))
                .map(name ->
                        new ParkedDeadLetters(storage.refused(name), context.reader(), of(name).provider()::wakeUp));
        return Stream.concat(
                groups.stream()
                        .map(group ->
                                new ParkedDeadLetters(storage.parking(group), context.reader(), this::lookAtParking)),
                refused);
    }

    Optional<ParkedMail> parkedMail() {
        return Optional.ofNullable(storage)
                .map(found -> new ParkedMail(
                        found.parking(memberships.usual().group()), context.reader(), this::lookAtParking));
    }

    private void lookAtParking() {
        all().forEach(DurableBus::lookAtParking);
    }

    @Override
    public @Nullable Storage storage() {
        return storage;
    }

    @Override
    public Map<String, Provider> providers() {
        return eachBus(DurableBus::provider);
    }

    @Override
    public Set<String> groups() {
        return byProvider.isEmpty() ? Set.of() : memberships.durableGroups();
    }

    @Override
    public Optional<String> groupOf(Listener listener) {
        return Optional.of(memberships.of(listener))
                .filter(membership -> !membership.broadcast())
                .map(Membership::group);
    }

    @Override
    public Map<String, List<ConsumerState>> consumers() {
        return eachBus(DurableBus::consumers);
    }

    @Override
    public List<DeadLetterSource> deadLetterTopicsOf(String group) {
        return storage != null
                ? List.of()
                : all().stream()
                        .<DeadLetterSource>map(bus -> ((BrokerProvider) bus.provider()).deadLetters(group))
                        .toList();
    }

    @Override
    public Set<String> paused() {
        return pauses == null ? Set.of() : pauses.paused();
    }

    @Override
    public void applyPauses() {
        requireNonNull(pauses).apply();
    }

    @Override
    public void withoutConsuming(String group, Runnable action) {
        try {
            all().stream().map(bus -> bus.beginReset(group)).toList().forEach(Runnable::run);
            action.run();
        } finally {
            all().forEach(bus -> bus.endReset(group));
        }
    }

    private <T> Map<String, T> eachBus(Function<DurableBus, T> part) {
        Map<String, T> parts = new LinkedHashMap<>();
        byProvider.forEach((name, bus) -> parts.put(name, part.apply(bus)));
        return parts;
    }

    boolean surviveRestart() {
        return storage == null || storage.survivesRestart();
    }
}
