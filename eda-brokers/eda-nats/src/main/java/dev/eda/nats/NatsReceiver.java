package dev.eda.nats;

import static java.util.Objects.requireNonNull;

import dev.eda.transport.Assignments;
import dev.eda.transport.InboundMessage;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import dev.eda.transport.Receiver;
import dev.eda.transport.ReceiverSpec;
import dev.eda.transport.Shares;
import dev.eda.transport.Topic;
import dev.eda.workers.Interval;
import dev.eda.workers.Signal;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import io.nats.client.Connection;
import io.nats.client.Dispatcher;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.ObjLongConsumer;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Holds this instance's share of a group's partitions. An instance whose heartbeats stop for a lease's time loses its own. */
final class NatsReceiver implements Receiver {

    private static final long BYTES_A_POLL = 4 << 20;

    /** A member's last heartbeat, and how long this instance has known it. No two clocks have to agree. */
    private record Heartbeat(long value, Stopwatch age) {}

    private final NatsStreams streams;
    private final NatsGroups groups;
    private final Workers workers;
    private final String instance;
    private final ReceiverSpec spec;
    private final ObjLongConsumer<Topic> onLost;
    private final Shares<PartitionReader> shares;
    private final Signal signal;
    private final Interval heartbeats;
    private final Interval commits;
    private final Map<Topic, Map<String, Heartbeat>> topics = new HashMap<>();
    private @Nullable Dispatcher dispatcher;
    private @Nullable Connection connection;
    private int turn;

    NatsReceiver(
            NatsStreams streams,
            NatsGroups groups,
            Workers workers,
            String instance,
            ReceiverSpec spec,
            Assignments assignments,
            ObjLongConsumer<Topic> onLost) {
        this.streams = streams;
        this.groups = groups;
        this.workers = workers;
        this.instance = instance;
        this.spec = spec;
        this.onLost = onLost;
        this.shares = new Shares<>(assignments);
        this.signal = workers.newSignal();
        this.heartbeats = workers.every(Duration.ofSeconds(1));
        this.commits = workers.every(Duration.ofMillis(100));
    }

    @Override
    public List<Received> poll(Set<Partition> wanted, Duration wait) {
        if (connection == null) {
            connection = streams.client().connection();
            dispatcher = connection.createDispatcher();
        }
        Assert.state(connection.getStatus() == Connection.Status.CONNECTED, "The connection to NATS has been lost");
        spec.followNewTopics(topic -> {
            topics.put(topic, new HashMap<>());
            heartbeat(topic);
        });
        Duration untilUpkeep = upkeep();
        List<InboundMessage> batch = take(wanted);
        if (batch.isEmpty() && signal.await(Collections.min(List.of(wait, untilUpkeep)))) {
            // The instance may have been frozen meanwhile, and have lost its partitions.
            upkeep();
            batch = take(wanted);
        }
        return spec.decode(batch);
    }

    /** Each poll begins with another partition, or one with large messages would keep those behind it waiting. */
    private List<InboundMessage> take(Set<Partition> wanted) {
        List<PartitionReader> readers = new ArrayList<>(shares.held().values());
        readers.removeIf(reader -> !wanted.contains(reader.topic.partition(reader.number)));
        Collections.rotate(readers, turn++);
        List<InboundMessage> batch = new ArrayList<>();
        long room = BYTES_A_POLL;
        for (PartitionReader reader : readers) {
            room -= room > 0 ? reader.take(batch, count -> onLost.accept(reader.topic, count)) : 0;
        }
        readers.forEach(reader ->
                reader.pull(requireNonNull(dispatcher), () -> readers.stream().noneMatch(PartitionReader::holdsLarge)));
        return batch;
    }

    private Duration upkeep() {
        shares.handOver(this::release);
        Duration untilHeartbeat = heartbeats.runIfDue(() -> topics.keySet().forEach(this::heartbeat));
        List<Topic> moved = shares.held().values().stream()
                .filter(reader -> reader.acknowledged > reader.committed)
                .map(reader -> reader.topic)
                .distinct()
                .toList();
        return Collections.min(
                List.of(untilHeartbeat, commits.runIfDue(!moved.isEmpty(), () -> moved.forEach(this::heartbeat))));
    }

    /** Also stores the positions, removes dead members, and balances. */
    private void heartbeat(Topic topic) {
        List<PartitionReader> mine = readersOf(topic);
        NatsGroups.State stored = groups.update(topic, spec.membership(), state -> {
            state.members().put(instance, ThreadLocalRandom.current().nextLong());
            Map<String, Heartbeat> known = requireNonNull(topics.get(topic));
            known.entrySet()
                    .removeIf(last -> !Objects.equals(
                            state.members().get(last.getKey()), last.getValue().value()));
            state.members()
                    .entrySet()
                    .removeIf(member -> known.computeIfAbsent(
                                    member.getKey(), unused -> new Heartbeat(member.getValue(), workers.stopwatch()))
                            .age()
                            .hasReached(NatsGroups.LEASE));
            state.owners().values().retainAll(state.members().keySet());
            // An earlier receiver of this instance may have failed to free its partitions.
            state.owners()
                    .entrySet()
                    .removeIf(owner -> owner.getValue().equals(instance)
                            && !shares.held().containsKey(topic.partition(owner.getKey())));
            mine.forEach(reader -> commit(reader, state));
        });
        for (PartitionReader reader : mine) {
            reader.committed = reader.acknowledged;
            if (!instance.equals(stored.owners().get(reader.number))) {
                LogFactory.getLog(NatsReceiver.class)
                        .warn("This instance has lost " + streams.subject(topic, reader.number)
                                + ": it was silent for longer than its lease, or NATS has lost data");
                reader.close(requireNonNull(dispatcher));
                shares.lost(topic.partition(reader.number));
            }
        }
        shares.balance(
                topic,
                instance,
                stored.members().keySet(),
                number -> stored.owners().containsKey(number) ? null : acquire(topic, number));
    }

    private List<PartitionReader> readersOf(Topic topic) {
        return shares.held().values().stream()
                .filter(reader -> reader.topic.equals(topic))
                .toList();
    }

    private void commit(PartitionReader reader, NatsGroups.State state) {
        if (instance.equals(state.owners().get(reader.number))) {
            state.positions().put(reader.span.id(), reader.acknowledged);
        }
    }

    private @Nullable PartitionReader acquire(Topic topic, int number) {
        NatsGroups.State stored =
                groups.update(topic, spec.membership(), state -> state.owners().putIfAbsent(number, instance));
        if (!instance.equals(stored.owners().get(number))) {
            return null;
        }
        NatsStreams.Span span = streams.span(topic, number);
        long position = stored.positions().getOrDefault(span.id(), span.start());
        if (position > span.end()) {
            // The stream has lost its newest messages, and may have given their sequences to others. Repeats are better
            // than a gap.
            LogFactory.getLog(NatsReceiver.class)
                    .error(span.stream() + " ends before the position of group "
                            + spec.membership().group() + ", which reads it again from its start");
            position = span.start();
        }
        return new PartitionReader(streams, topic, number, span, position, signal, workers.stopwatch());
    }

    private void release(Partition partition, PartitionReader reader) {
        reader.close(requireNonNull(dispatcher));
        groups.update(reader.topic, spec.membership(), state -> {
            commit(reader, state);
            state.owners().remove(reader.number, instance);
        });
    }

    @Override
    public void acknowledge(Partition partition, long position) {
        PartitionReader reader = shares.held().get(partition);
        if (reader != null) {
            reader.acknowledged = Math.max(reader.acknowledged, position);
        }
    }

    @Override
    public boolean isCaughtUp() {
        return spec.followsAll()
                && shares.isSettled()
                && shares.held().values().stream().allMatch(PartitionReader::isCaughtUp);
    }

    @Override
    public void wakeUp() {
        signal.raise();
    }

    @Override
    public void close() {
        if (connection != null && connection.getStatus() == Connection.Status.CONNECTED) {
            connection.closeDispatcher(dispatcher);
        }
        topics.keySet()
                .forEach(topic -> groups.update(topic, spec.membership(), state -> {
                    readersOf(topic).forEach(reader -> commit(reader, state));
                    state.members().remove(instance);
                    state.owners().values().removeIf(instance::equals);
                }));
    }

    @Override
    public boolean limitsUnacknowledged() {
        return false;
    }
}
