package dev.eda.jdbc.log;

import static java.util.Objects.requireNonNull;

import dev.eda.EdaListener;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.MessageRows;
import dev.eda.jdbc.Notifications;
import dev.eda.spi.PublishTarget;
import dev.eda.store.Forwarder;
import dev.eda.store.LogTransport;
import dev.eda.store.OutboxStore;
import dev.eda.transport.Assignments;
import dev.eda.transport.Capabilities;
import dev.eda.transport.Destination;
import dev.eda.transport.GroupAdmin;
import dev.eda.transport.History;
import dev.eda.transport.Membership;
import dev.eda.transport.Message;
import dev.eda.transport.OutboundMessage;
import dev.eda.transport.Partition;
import dev.eda.transport.Receiver;
import dev.eda.transport.SendFailure;
import dev.eda.workers.Workers;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** One namespace's view of the log. Positions are consecutive over all namespaces, and become visible in order. */
public final class EventLog implements LogTransport {

    static final String STREAM = "log";

    private final Database database;
    private final String namespace;
    private final Destinations destinations;
    private final Workers workers;

    private final String instance = UUID.randomUUID().toString();
    private final List<LogReceiver> receivers = new CopyOnWriteArrayList<>();
    private final Notifications notifications;

    /** Where this instance's broadcast listeners have got to, so that they go on from there after an outage. */
    private volatile long broadcastPosition;

    /** Null until they have started. */
    private volatile @Nullable MarkTrail broadcastTrail;

    public EventLog(Database database, String namespace, Map<String, Destination> configured, Workers workers) {
        this.workers = workers;
        this.database = database;
        this.namespace = namespace;
        this.destinations = new Destinations(database, namespace);

        this.notifications = database.dialect()
                .notifications(database, workers, this::announce, () -> receivers.forEach(LogReceiver::probeNow));
        destinations.register(configured);
    }

    @Override
    public Capabilities capabilities() {
        return new Capabilities(PublishTarget.UNLIMITED, true);
    }

    /** The lock, which is held until the commit, makes positions appear in order. */
    @Override
    public List<SendFailure> send(List<OutboundMessage> batch) {
        database.underLogLock(() -> {
            long position = head();
            long now = workers.clock().now().toEpochMilli();
            ToIntFunction<Message> partitioner = destinations.partitioner();
            List<@Nullable Object[]> rows = new ArrayList<>(batch.size());
            for (OutboundMessage outbound : batch) {
                Message message = new Message(
                        outbound.topic().destination(),
                        outbound.key(),
                        requireNonNull(outbound.headers().get(OutboundMessage.TYPE)),
                        requireNonNull(outbound.headers().get(OutboundMessage.ID)),
                        requireNonNull(outbound.body()));
                rows.add(MessageRows.values(message, ++position, namespace, partitioner.applyAsInt(message), now));
            }
            database.own().insertAll("eda_log (pos, namespace, part, arrived_at, " + MessageRows.COLUMNS + ")", rows);
            return position;
        });
        return List.of();
    }

    @Override
    public <T> T exclusively(Supplier<T> work) {
        T result = database.underLogLock(work);
        announce(head());
        return result;
    }

    @Override
    public Optional<Forwarder> forwarderInServer(OutboxStore outbox) {
        return database.dialect().forwarderInServer(database, namespace, outbox.name(), workers, this::announce);
    }

    @Override
    public Optional<GroupAdmin> groupAdmin() {
        return Optional.of(new LogGroups(database, namespace));
    }

    @Override
    public Partition partitionOf(Message message) {
        return new Partition(STREAM, destinations.partitioner().applyAsInt(message));
    }

    @Override
    public Receiver open(Membership membership, Assignments assignments) {
        if (membership.broadcast()) {
            return opened(broadcastReceiver(assignments));
        }
        GroupCursors cursors =
                new GroupCursors(database, namespace, Database.scoped(namespace, membership.group()), instance);
        cursors.createCursors(membership.start() == EdaListener.Start.LATEST);
        return opened(new GroupReceiver(this, assignments, cursors, notifications::askOthersToLook));
    }

    private BroadcastReceiver broadcastReceiver(Assignments assignments) {
        MarkTrail trail = broadcastTrail;
        if (trail == null) {
            trail = new MarkTrail(new LogMarks(database));
            broadcastTrail = trail;
            broadcastPosition = trail.last().position();
        } else {
            broadcastPosition = trail.resumeFrom(broadcastPosition);
        }
        return new BroadcastReceiver(
                this, assignments, null, trail, broadcastPosition, position -> broadcastPosition = position);
    }

    @Override
    public Optional<History> history() {
        return Optional.of(new LogHistory(
                this,
                destinations,
                new RetentionMarks(database, namespace),
                new LogMarks(database),
                new LogGroups(database, namespace)));
    }

    <R extends LogReceiver> R opened(R receiver) {
        receivers.add(receiver);
        notifications.start();
        return receiver;
    }

    @Override
    public void close() {
        notifications.stop();
        broadcastTrail = null;
    }

    Workers workers() {
        return workers;
    }

    void closed(LogReceiver receiver) {
        receivers.remove(receiver);
    }

    void announce(long head) {
        receivers.forEach(receiver -> receiver.headIsAt(head));
    }

    @Override
    public boolean hasEvents() {
        return database.slow().exists("eda_log where namespace = ?", namespace);
    }

    long head() {
        return database.own().number("select max(pos) from eda_log");
    }

    /** Reads from after one position up to another, in these partitions and destinations, or all if null, without some kinds. */
    MessageRows.Page<Place> read(
            long after,
            long upTo,
            @Nullable Collection<Integer> partitions,
            @Nullable Set<String> names,
            List<String> withoutKinds,
            int max) {
        List<Object> values = new ArrayList<>(List.of(after, upTo, namespace));
        if (partitions != null) {
            values.add(partitions);
        }
        if (names != null) {
            values.add(names);
        }
        if (!withoutKinds.isEmpty()) {
            values.addAll(List.of(UnwantedKinds.SEPARATOR, withoutKinds));
        }
        values.add(max);
        return MessageRows.read(
                database.own(),
                "select pos, " + MessageRows.SELECT
                        + ", part, arrived_at from eda_log where pos > ? and pos <= ? and namespace = ?"
                        + (partitions == null ? "" : " and part in (?)")
                        + (names == null ? "" : " and destination in (?)")
                        + (withoutKinds.isEmpty() ? "" : " and not (" + UnwantedKinds.KIND + " in (?))")
                        + " order by pos limit ?",
                "select pos, body from eda_log where pos in (?)",
                (row, n) -> new Place(row.getInt(8), row.getLong(9)),
                values.toArray());
    }

    record Place(int partition, long arrivedAt) {}
}
