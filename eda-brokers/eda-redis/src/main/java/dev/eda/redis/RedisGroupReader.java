package dev.eda.redis;

import dev.eda.spi.Assignments;
import dev.eda.spi.Partition;
import dev.eda.spi.broker.Shares;
import dev.eda.spi.broker.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Holds this instance's share of a group's streams, each under a lease. */
final class RedisGroupReader extends RedisReader implements Shares.Locks<RedisStream> {

    private static final Log log = LogFactory.getLog(RedisGroupReader.class);
    private static final Duration LEASE = Duration.ofSeconds(10);
    private static final Duration HEARTBEAT = Duration.ofSeconds(1);

    /** After a crash, listeners that aren't transactional see at most this much of the past again. */
    private static final Duration ACKNOWLEDGE_EVERY = Duration.ofMillis(100);

    private final RedisKeys keys;
    private final String group;
    private final Shares<RedisStream> shares;
    private final List<Topic> topics = new ArrayList<>();
    private long lastHeartbeat = System.nanoTime();
    private long lastAcknowledged = System.nanoTime();

    RedisGroupReader(
            Redis redis, RedisKeys keys, String group, Assignments assignments, ObjLongConsumer<Topic> onDeleted) {
        super(redis, keys.consumerGroup(group), onDeleted);
        this.keys = keys;
        this.group = group;
        this.shares = new Shares<>(instance, assignments, this);
    }

    @Override
    public void follow(Topic topic) {
        topics.add(topic);
        heartbeat(topic);
    }

    @Override
    Map<Partition, RedisStream> streams() {
        return shares.held();
    }

    @Override
    Duration upkeep() {
        shares.handOver();
        long now = System.nanoTime();
        if (now - lastHeartbeat >= HEARTBEAT.toNanos()) {
            lastHeartbeat = now;
            topics.forEach(this::heartbeat);
        }
        if (now - lastAcknowledged >= ACKNOWLEDGE_EVERY.toNanos()) {
            lastAcknowledged = now;
            streams().values().forEach(this::sendAcknowledgements);
        }
        return streams().values().stream().allMatch(stream -> stream.finished().isEmpty())
                ? HEARTBEAT.minusNanos(now - lastHeartbeat)
                : ACKNOWLEDGE_EVERY;
    }

    private void heartbeat(Topic topic) {
        List<RedisStream> mine = streams().values().stream()
                .filter(stream -> stream.topic.equals(topic))
                .toList();
        List<String> names = Stream.concat(
                        Stream.of(keys.members(group, topic)), mine.stream().map(stream -> stream.owner))
                .toList();
        List<?> reply = redis.run(Redis.Script.HEARTBEAT, names, List.of(instance, LEASE.toMillis()));
        for (int i = 0; i < mine.size(); i++) {
            if (!reply.get(i + 1).equals(1L)) {
                leaseLost(mine.get(i));
            }
        }
        shares.balance(topic, ((List<?>) reply.get(0)).stream().map(Redis::text).toList());
    }

    @Override
    public @Nullable RedisStream acquire(Topic topic, int number) {
        String owner = keys.owner(group, topic, number);
        return redis.number(Redis.Script.ACQUIRE, List.of(owner), List.of(instance, LEASE.toMillis())) == 1
                ? new RedisStream(topic, number, keys.stream(topic, number), owner, "0-0")
                : null;
    }

    @Override
    public void release(RedisStream stream) {
        unwatch(stream);
        sendAcknowledgements(stream);
        redis.run(Redis.Script.RELEASE, List.of(stream.owner), List.of(instance));
    }

    @Override
    void leaseLost(RedisStream stream) {
        log.warn("This instance has lost " + stream.key
                + ": it was silent for longer than its lease, or Redis has lost data");
        unwatch(stream);
        shares.lost(stream.partition);
        sendAcknowledgements(stream);
    }

    private void sendAcknowledgements(RedisStream stream) {
        if (!stream.finished().isEmpty()) {
            redis.call(connection -> connection
                    .streamCommands()
                    .xAck(
                            Redis.bytes(stream.key),
                            keys.consumerGroup(group),
                            stream.finished().toArray(String[]::new)));
            stream.finished().clear();
        }
    }

    @Override
    public boolean isCaughtUp() {
        return shares.isSettled() && super.isCaughtUp();
    }

    /** The membership goes first, so that the others find their shares grown when they see the free leases. */
    @Override
    void finish() {
        topics.forEach(topic -> redis.call(connection ->
                connection.zSetCommands().zRem(Redis.bytes(keys.members(group, topic)), Redis.bytes(instance))));
        streams().values().forEach(this::release);
    }
}
