package dev.eda.redis;

import static java.util.Objects.requireNonNull;

import dev.eda.transport.Destination;
import dev.eda.transport.Topic;
import dev.eda.transport.TransportContext;
import dev.eda.workers.Loop;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Trims and compacts the streams, and checks the server's settings. It is safe for every instance to do so at once. */
final class RedisHousekeeping implements AutoCloseable {

    private static final Duration INTERVAL = Duration.ofSeconds(10);
    private static final Duration DEFAULT_RETENTION = Duration.ofDays(7);

    private final Redis redis;
    private final RedisKeys keys;
    private final RedisDurability durability;
    private final TransportContext context;
    private final Map<String, Topic> used = new ConcurrentHashMap<>();
    private final Loop loop;

    RedisHousekeeping(Redis redis, RedisKeys keys, RedisDurability durability, TransportContext context) {
        this.redis = redis;
        this.keys = keys;
        this.durability = durability;
        this.context = context;
        this.loop = context.workers().loop("eda-redis-housekeeping", this::round);
        context.clock().onAdvance(loop::wakeUp);
    }

    /** To be called once Redis is in use. */
    void start() {
        loop.start();
    }

    /** Registers the destination and returns its partition count. The registration is repeated if Redis loses it. */
    int register(Topic topic) {
        // Replays are of no use once they have been read.
        Duration retention = topic.kind() == Topic.Kind.REPLAYS ? Duration.ZERO : topic.retention();
        if (retention != null
                && !retention.equals(Destination.COMPACT)
                && isCompacted(topic.destination(), read(keys.retention()))) {
            throw Destination.staysCompacted(topic.destination());
        }
        int partitions = (int) redis.number(
                Redis.Script.REGISTER,
                List.of(keys.destinations(), keys.retention()),
                List.of(topic.destination(), topic.partitions(), retention == null ? "" : retention.toMillis()));
        used.put(topic.destination(), topic.withPartitions(partitions));
        return partitions;
    }

    private static boolean isCompacted(String destination, Map<String, Long> retentions) {
        return retentions.getOrDefault(destination, 0L) == Destination.COMPACT.toMillis();
    }

    /** One of the namespace's hashes. */
    Map<String, Long> read(String hash) {
        Map<String, Long> values = new HashMap<>();
        requireNonNull(redis.call(connection -> connection.hashCommands().hGetAll(Redis.bytes(hash))))
                .forEach((name, value) -> values.put(
                        Redis.text(name), Long.valueOf(Redis.text(value).strip())));
        return values;
    }

    private Duration round() {
        durability.refresh();
        Map<String, Long> destinations = read(keys.destinations());
        used.values().stream()
                .filter(topic -> !destinations.containsKey(topic.destination()))
                .toList()
                .forEach(this::register);
        Map<String, Long> retentions = read(keys.retention());
        long trimmed = 0;
        boolean compacting = false;
        for (Map.Entry<String, Long> destination : destinations.entrySet()) {
            long before = context.clock().now().toEpochMilli()
                    - retentions.getOrDefault(destination.getKey(), DEFAULT_RETENTION.toMillis());
            if (isCompacted(destination.getKey(), retentions)) {
                compacting |= new RedisCompactor(redis, keys, context)
                        .compact(destination.getKey(), destination.getValue().intValue());
            } else if (before > 0) {
                trimmed += redis.number(
                        Redis.Script.TRIM,
                        keys.streams(
                                destination.getKey(), destination.getValue().intValue()),
                        List.of(before));
            }
        }
        // A call trims a bounded number of entries.
        return compacting || trimmed >= 1_000 ? Duration.ZERO : INTERVAL;
    }

    @Override
    public void close() {
        loop.stop(Duration.ofSeconds(1));
    }
}
