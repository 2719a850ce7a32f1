package dev.eda.cqrs.store;

import dev.eda.EdaConfigurationException;
import dev.eda.EventEnvelope;
import dev.eda.EventSerializer;
import dev.eda.Names;
import dev.eda.TenantNames;
import dev.eda.codec.EventClass;
import dev.eda.cqrs.EventStore;
import dev.eda.cqrs.StoredEvent;
import dev.eda.cqrs.VersionConflictException;
import dev.eda.deliver.DecodedEvent;
import dev.eda.engine.ModuleContext;
import dev.eda.privacy.Encryption;
import dev.eda.spi.Monitor;
import dev.eda.spi.Outgoing;
import dev.eda.spi.PastReader;
import dev.eda.spi.ReservedDestinations;
import dev.eda.spi.Tenants;
import dev.eda.store.Pages;
import dev.eda.transport.Message;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/** The event store: it publishes what it appends, and upcasts what it reads. */
public final class Events implements EventStore, PastReader, Monitor {

    private static final String SNAPSHOTS = "snapshot";
    private static final int MAX_STREAM_NAME = 2 * Names.MAX_LENGTH + 1;
    private static final int PAGE = 2_000;

    private static final Partition NOWHERE = new Partition("store", 0);

    private final Function<@Nullable String, CqrsStores> stores;
    private final Tenants tenants;
    private final ModuleContext engine;
    private final EventSerializer serializer;

    private final UnaryOperator<String> presentType;
    private final List<Runnable> watchers = new CopyOnWriteArrayList<>();

    private final TransactionSynchronization wakingWatchers = new TransactionSynchronization() {
        @Override
        public void afterCommit() {
            watchers.forEach(Runnable::run);
        }
    };

    /** Creates it.
     *
     * @param stores gives those in a tenant's own database, or the shared ones for null
     * @param presentType maps an alias to its event's type, and any other type to itself
     */
    public Events(
            Function<@Nullable String, CqrsStores> stores,
            ModuleContext engine,
            EventSerializer serializer,
            UnaryOperator<String> presentType) {

        this.stores = stores;
        this.tenants = engine.tenants();
        this.engine = engine;
        this.serializer = serializer;

        this.presentType = presentType;
    }

    /** Those in the database of the thread's tenant. */
    public CqrsStores stores() {
        return stores.apply(ownerOfStores());
    }

    /** The thread's tenant, if that has its stores in a database of its own. */
    public @Nullable String ownerOfStores() {
        String tenant = tenants.entered();
        return hasOwnStores(tenant) ? tenant : null;
    }

    public boolean hasOwnStores(@Nullable String tenant) {
        return tenants.hasOwnDatabase(tenant) && !sharedStores().isInMemory();
    }

    public CqrsStores sharedStores() {
        return stores.apply(null);
    }

    /** Those in the own database of this tenant, or the shared ones for null. */
    public CqrsStores storesOf(@Nullable String tenant) {
        return stores.apply(tenant);
    }

    public Tenants tenants() {
        return tenants;
    }

    /** The name under which a stream, a lock or a kind of document of the thread's tenant is stored. */
    public String qualify(String name) {
        return TenantNames.prefixed(tenants.entered(), name);
    }

    public Encryption encryption() {
        return engine.payloads().encryption();
    }

    /** Has the action run after each of this instance's commits that appended something. */
    public void onAppend(Runnable action) {
        watchers.add(action);
    }

    @Override
    public List<StoredEvent> append(String stream, long expectedVersion, List<?> events) {
        Assert.isTrue(
                StringUtils.hasText(stream)
                        && stream.length() <= MAX_STREAM_NAME
                        && stream.chars().noneMatch(Character::isISOControl),
                "A stream's name needs 1 to " + MAX_STREAM_NAME + " characters, and no control character");
        String stored = qualify(stream);
        return stores().locked(() -> stores().streamStore().lockStream(stored), head -> {
            if (head.version() != expectedVersion) {
                throw new VersionConflictException(expectedVersion, head.version());
            }
            return appendLocked(stored, expectedVersion, events);
        });
    }

    /** For a {@linkplain #qualify qualified} stream that the thread's transaction has locked at that version. */
    public List<StoredEvent> appendLocked(String stream, long version, List<?> events) {
        List<Outgoing> published = engine.pipeline()
                .publishAll(
                        keyed(events, StringUtils.truncate(TenantNames.withoutPrefix(stream), Names.MAX_LENGTH - 20)));
        Append append = appendOf(stream, version, published);
        insert(List.of(append));
        return append.stored();
    }

    /** Refuses another tenant's events, since the stream's readers would see them. */
    public Append appendOf(String stream, long version, List<Outgoing> published) {
        Assert.isTrue(
                !tenants.isDeclared()
                        || published.stream()
                                .allMatch(event -> Objects.equals(
                                        event.envelope().tenant(), TenantNames.tenantOfPrefixed(stream))),
                "An event can be stored only for the tenant that the thread is in");
        return new Append(stream, version, published);
    }

    /** An event that has no key of its own gets this one, so that listeners see its stream in order. */
    public List<Object> keyed(List<?> events, String key) {
        List<Object> keyed = new ArrayList<>(events.size());
        for (Object event : events) {
            EventClass type = EventClass.of(event.getClass());
            Assert.isTrue(
                    type == null || !ReservedDestinations.contains(type.destination()),
                    () -> event.getClass().getName() + " isn't an event, and can't be stored");
            Object payload = event instanceof EventEnvelope envelope
                    ? envelope.rawPayload().uncaptured()
                    : event;
            if (payload != null) {
                // What is stored here is read again for as long as the application lives.
                engine.payloads().expectReader(payload.getClass());
            }
            keyed.add(
                    type == null || type.hasKey()
                            ? event
                            : type.newEnvelope()
                                    .key(key)
                                    .timestamp(engine.workers().clock().now())
                                    .payload(event)
                                    .build());
        }
        return keyed;
    }

    /** For streams that the thread's transaction has locked. */
    public void insert(List<Append> appends) {
        insert(appends, stores().streamStore()::insert);
    }

    /** The same, with the given way of inserting the rows. */
    public void insert(List<Append> appends, Consumer<List<StreamStore.Row>> insert) {
        List<StreamStore.Row> rows = new ArrayList<>();
        for (Append append : appends) {
            long version = append.afterVersion();
            for (Outgoing event : append.events()) {
                byte[] body = event.body() != null ? event.body() : serializer.serialize(event.envelope());
                rows.add(new StreamStore.Row(append.stream(), ++version, Message.of(event.envelope(), body)));
            }
        }
        if (!rows.isEmpty()) {
            insert.accept(rows);
            TransactionSynchronizationManager.registerSynchronization(wakingWatchers);
        }
    }

    @Override
    public Stream<StoredEvent> read(String stream, long afterVersion) {
        StreamStore streamStore = stores().streamStore();
        String tenant = tenants.entered();
        String stored = qualify(stream);
        // The thread may have left the tenant, and so its database, by the time that it asks for a later page.
        return Pages.flatten(
                        streamStore.read(stored, afterVersion),
                        last -> tenants.within(tenant, () -> streamStore.read(stored, last.version())))
                .map(this::stored);
    }

    @Override
    public Page readAll(long afterPosition, int limit) {
        Assert.isTrue(afterPosition >= 0 && limit >= 1, "The position must be 0 or more, and the limit 1 or more");
        StreamStore.Page page = stores().streamStore().readAll(afterPosition, limit);
        String tenant = tenants.entered();
        return new Page(
                page.rows().stream()
                        .filter(row -> !tenants.isDeclared() || Objects.equals(row.tenant(), tenant))
                        .map(this::stored)
                        .toList(),
                page.position());
    }

    private StoredEvent stored(StreamStore.Row row) {
        return new StoredEvent(TenantNames.withoutPrefix(row.stream()), row.version(), envelope(row, presentType));
    }

    /** Upcast, and under its present type. */
    public EventEnvelope envelope(StreamStore.Row row, UnaryOperator<String> presentType) {
        return decode(row, presentType.apply(row.message().eventType()))
                .readable()
                .envelope();
    }

    /** The same, but a failure is in the result. */
    public DecodedEvent decode(StreamStore.Row row, String presentType) {
        Instant now = engine.workers().clock().now();
        return engine.reader().read(new Received(NOWHERE, row.version(), row.message(), now), presentType, now);
    }

    @Override
    public Stream<Message> storedEvents(Set<String> types) {
        StreamStore streamStore = sharedStores().streamStore();
        return Stream.iterate(
                        streamStore.readAll(0, PAGE),
                        page -> page.position() > page.after(),
                        page -> streamStore.readAll(page.position(), PAGE))
                .flatMap(page -> page.rows().stream())
                .map(StreamStore.Row::message)
                .filter(message -> types.contains(message.eventType()));
    }

    @Override
    public List<String> stillHolding(String destination, String key) {
        try {
            return stores().streamStore().holds(destination, key)
                    ? List.of("the event store, which keeps its events for good")
                    : List.of();
        } catch (EdaConfigurationException noStore) {
            // An application that only sends commands or answers queries needs none.
            return List.of();
        }
    }

    @Override
    public void saveSnapshot(String stream, Snapshot snapshot) {
        stores().transaction(() -> {
            stores().documents().put(qualify(SNAPSHOTS), stream, snapshot.version() + " " + snapshot.state());
            return true;
        });
    }

    @Override
    public Optional<Snapshot> snapshot(String stream) {
        return stores().documents()
                .read(qualify(SNAPSHOTS), stream)
                .map(text -> text.split(" ", 2))
                .filter(parts -> parts.length == 2 && parts[0].matches("\\d{1,18}"))
                .map(parts -> new Snapshot(Long.parseLong(parts[0]), parts[1]));
    }
}
