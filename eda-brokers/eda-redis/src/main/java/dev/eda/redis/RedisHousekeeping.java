package dev.eda.redis;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.eda.spi.Destination;
import dev.eda.spi.Loop;
import dev.eda.spi.Problem;
import dev.eda.spi.ProviderContext;
import dev.eda.spi.broker.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.redis.RedisSystemException;
import org.springframework.data.redis.connection.RedisServerCommands;

/** Trims and compacts the streams, and looks at the server's settings. Every instance does, and they do no harm to each other. */
final class RedisHousekeeping implements AutoCloseable {

    private static final Log log = LogFactory.getLog(RedisHousekeeping.class);
    private static final Duration INTERVAL = Duration.ofSeconds(10);
    private static final Duration DEFAULT_RETENTION = Duration.ofDays(7);

    private final Redis redis;
    private final RedisKeys keys;
    private final ProviderContext context;
    private final Map<String, Topic> used = new ConcurrentHashMap<>();
    private final Loop loop = Loop.daemon("eda-redis-housekeeping", this::round);
    private volatile List<Problem> risks = List.of();

    RedisHousekeeping(Redis redis, RedisKeys keys, ProviderContext context) {
        this.redis = redis;
        this.keys = keys;
        this.context = context;
        context.clock().onAdvance(loop::wakeUp);
    }

    /** To be called once Redis is in use. */
    void start() {
        loop.start();
    }

    /** Returns the destination's partition count, and writes it down again should Redis forget it. */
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
        used.put(
                topic.destination(),
                new Topic(
                        topic.provider(),
                        topic.destination(),
                        topic.name(),
                        topic.kind(),
                        partitions,
                        topic.retention()));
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

    List<Problem> risks() {
        return risks;
    }

    private Duration round() {
        inspect();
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

    private void inspect() {
        Properties facts = new Properties();
        ask(server -> server.info(), facts);
        ask(server -> server.getConfig("appendfsync"), facts);
        List<Problem> found = new ArrayList<>();
        if (!facts.containsKey("aof_enabled")) {
            found.add(
                    Problem.warning(
                            "Redis doesn't say how it stores data. It needs appendonly yes, appendfsync always and maxmemory-policy noeviction."));
        } else if (!"1".equals(facts.getProperty("aof_enabled"))) {
            found.add(
                    Problem.warning(
                            "Redis has appendonly no, so a restart loses the events since its last snapshot. Set appendonly yes."));
        } else if (!"always".equals(facts.getProperty("appendfsync"))) {
            found.add(Problem.warning("Redis has appendfsync " + facts.getProperty("appendfsync", "unknown")
                    + ", so a power failure may lose confirmed events. Set appendfsync always."));
        }
        String policy = facts.getProperty("maxmemory_policy", "noeviction");
        if (!policy.equals("noeviction")) {
            found.add(Problem.warning("Redis has maxmemory-policy " + policy + ", so it may evict "
                    + (policy.startsWith("volatile") ? "EDA's leases" : "whole streams")
                    + ". Set maxmemory-policy noeviction."));
        }
        found.stream().filter(risk -> !risks.contains(risk)).forEach(risk -> log.warn(risk.text()));
        risks = List.copyOf(found);
    }

    /** Hosted servers often forbid these commands. */
    private void ask(Function<RedisServerCommands, @Nullable Properties> command, Properties facts) {
        try {
            facts.putAll(requireNonNullElseGet(
                    redis.call(connection -> command.apply(connection.serverCommands())), Properties::new));
        } catch (RedisSystemException | InvalidDataAccessApiUsageException e) {
            log.debug("Redis doesn't tell its settings", e);
        }
    }

    @Override
    public void close() {
        loop.stop(Duration.ofSeconds(1));
    }
}
