package dev.eda.redis;

import static java.util.Objects.requireNonNull;

import dev.eda.store.LeaseStore;
import dev.eda.transport.Assignments;
import dev.eda.transport.Partition;
import dev.eda.transport.ReceiverSpec;
import dev.eda.transport.Topic;
import dev.eda.workers.Interval;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.function.ObjLongConsumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Holds this instance's share of a group's streams, each under a lease. A consumer group stores the position. */
final class RedisGroupReceiver extends RedisReceiver {

    private static final Log log = LogFactory.getLog(RedisGroupReceiver.class);

    /** A heartbeat is also how an instance learns of the others, so it comes more often than the lease needs. */
    private static final Duration HEARTBEAT = Duration.ofSeconds(1);

    /** After a crash, listeners that aren't transactional get the events of at most this interval again. */
    private static final Duration ACKNOWLEDGE_EVERY = Duration.ofMillis(100);

    private final String instance = UUID.randomUUID().toString();
    private final RedisKeys keys;
    private final String group;
    private final ObjLongConsumer<Topic> onDeleted;

    private final List<Topic> topics = new ArrayList<>();
    private final Interval heartbeats;
    private final Interval commits;

    RedisGroupReceiver(
            Redis redis,
            Workers workers,
            RedisKeys keys,
            ReceiverSpec spec,
            Assignments assignments,
            ObjLongConsumer<Topic> onDeleted) {
        super(redis, workers, spec, assignments);
        this.onDeleted = onDeleted;
        this.keys = keys;
        this.group = spec.membership().group();
        this.heartbeats = workers.every(HEARTBEAT);
        this.commits = workers.every(ACKNOWLEDGE_EVERY);
    }

    @Override
    void follow(Topic topic) {
        topics.add(topic);
        heartbeat(topic);
    }

    @Override
    Duration upkeep() {
        shares.handOver(this::release);
        Duration untilHeartbeat = heartbeats.runIfDue(() -> topics.forEach(this::heartbeat));
        Collection<RedisStream> streams = shares.held().values();
        Duration untilCommit = commits.runIfDue(
                streams.stream().anyMatch(stream -> stream.uncommitted() > 0), () -> streams.forEach(this::commit));
        return Collections.min(List.of(untilHeartbeat, untilCommit));
    }

    private void heartbeat(Topic topic) {
        List<RedisStream> mine = shares.held().values().stream()
                .filter(stream -> stream.topic.equals(topic))
                .toList();
        List<String> names = new ArrayList<>(List.of(keys.members(group, topic)));
        List<Object> arguments =
                new ArrayList<>(List.of(instance, LeaseStore.DURATION.toMillis(), keys.consumerGroup(group)));
        for (RedisStream stream : mine) {
            names.addAll(List.of(leaseOf(stream), stream.key));
            arguments.add(stream.lastCommitted());
        }
        List<?> reply = redis.run(Redis.Script.HEARTBEAT, names, arguments);
        for (int i = 0; i < mine.size(); i++) {
            if (!reply.get(i + 1).equals(1L)) {
                leaseLost(mine.get(i));
            }
        }
        List<String> members =
                ((List<?>) reply.get(0)).stream().map(Redis::text).toList();
        shares.balance(topic, instance, members, number -> acquire(topic, number));
    }

    private @Nullable RedisStream acquire(Topic topic, int number) {
        String stream = keys.stream(topic, number);
        List<?> position = redis.run(
                Redis.Script.ACQUIRE,
                List.of(keys.owner(group, topic, number), stream),
                List.of(instance, LeaseStore.DURATION.toMillis(), keys.consumerGroup(group)));
        return position.isEmpty() ? null : new RedisStream(topic, number, stream, Redis.text(position.get(0)));
    }

    private void release(Partition partition, RedisStream stream) {
        unwatch(stream);
        commit(stream);
        redis.run(Redis.Script.RELEASE, List.of(leaseOf(stream)), List.of(instance));
    }

    @Override
    List<RedisStream> stillHeld(List<RedisStream> wanted) {
        if (wanted.isEmpty()) {
            return wanted;
        }
        byte[][] leases = wanted.stream().map(this::leaseOf).map(Redis::bytes).toArray(byte[][]::new);
        List<byte[]> owners = requireNonNull(
                redis.call(connection -> connection.stringCommands().mGet(leases)));
        for (int i = 0; i < wanted.size(); i++) {
            if (!Arrays.equals(owners.get(i), Redis.bytes(instance))) {
                leaseLost(wanted.get(i));
            }
        }
        return wanted.stream()
                .filter(stream -> shares.held().containsKey(stream.partition))
                .toList();
    }

    private String leaseOf(RedisStream stream) {
        return keys.owner(group, stream.topic, stream.partition.number());
    }

    private void leaseLost(RedisStream stream) {
        log.warn("This instance has lost " + stream.key
                + ": it was silent for longer than its lease, or Redis has lost data");
        unwatch(stream);
        shares.lost(stream.partition);
    }

    private void commit(RedisStream stream) {
        if (stream.uncommitted() == 0) {
            return;
        }
        long deleted = redis.number(
                Redis.Script.COMMIT,
                List.of(leaseOf(stream), stream.key, keys.history()),
                List.of(
                        instance,
                        LeaseStore.DURATION.toMillis(),
                        keys.consumerGroup(group),
                        stream.lastFinished(),
                        stream.uncommitted(),
                        stream.lastCommitted()));
        stream.committed();
        if (deleted > 0) {
            onDeleted.accept(stream.topic, deleted);
        }
    }

    /**
     * The instance leaves the group first, so that the others already know their larger shares when they see the free
     * leases.
     */
    @Override
    void finish() {
        topics.forEach(topic -> redis.call(connection ->
                connection.zSetCommands().zRem(Redis.bytes(keys.members(group, topic)), Redis.bytes(instance))));
        shares.held().forEach(this::release);
    }
}
