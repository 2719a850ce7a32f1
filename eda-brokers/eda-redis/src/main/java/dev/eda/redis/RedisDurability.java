package dev.eda.redis;

import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.joining;

import dev.eda.EdaConfigurationException;
import dev.eda.workers.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.redis.RedisSystemException;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisServerCommands;

/** Whether the server's settings let it keep what it confirms. Thread-safe. */
final class RedisDurability {

    private static final Log log = LogFactory.getLog(RedisDurability.class);

    /**
     * A setting that could lose something.
     *
     * @param fix the setting as it should be
     * @param refused whether it keeps EDA from starting and from sending
     */
    private record Risk(String problem, String fix, boolean refused) {

        Problem asProblem() {
            return new Problem(refused, problem + " Set " + fix + ".");
        }
    }

    private final Redis redis;
    private final boolean acceptsDataLoss;
    private volatile List<Risk> risks = List.of();
    private volatile boolean cleared;

    RedisDurability(Redis redis, boolean acceptsDataLoss) {
        this.redis = redis;
        this.acceptsDataLoss = acceptsDataLoss;
    }

    /** Throws if a setting is refused. It asks the server only until that has passed, so it can precede every send. */
    void check() {
        if (cleared) {
            return;
        }
        List<Risk> refused = inspect();
        if (!refused.isEmpty()) {
            throw new EdaConfigurationException(
                    refused.stream().map(Risk::problem).collect(joining(" ")),
                    "Set " + refused.stream().map(Risk::fix).collect(joining(" and "))
                            + " on Redis, or accept the risk with eda.redis.accept-data-loss=true.");
        }
    }

    /** Makes the next check ask the server again, since it may come back from an outage with other settings. */
    void invalidate() {
        cleared = false;
    }

    /** Notices settings that have been changed on a running server. */
    void refresh() {
        inspect();
    }

    List<Problem> problems() {
        return risks.stream().map(Risk::asProblem).toList();
    }

    /** Returns the risks that are refused. */
    private List<Risk> inspect() {
        List<Risk> found = risksOf(settings());
        found.stream()
                .filter(risk -> !risks.contains(risk))
                .forEach(risk -> log.warn(risk.asProblem().text()));
        List<Risk> refused = found.stream().filter(Risk::refused).toList();
        risks = found;
        cleared = refused.isEmpty();
        return refused;
    }

    private List<Risk> risksOf(Properties settings) {
        List<Risk> found = new ArrayList<>();
        String appendOnly = settings.getProperty("appendonly");
        String sync = settings.getProperty("appendfsync", "unknown");
        if (appendOnly == null) {
            found.add(new Risk(
                    "Redis doesn't say how it stores data.",
                    "appendonly yes, appendfsync always and maxmemory-policy noeviction",
                    false));
        } else if (!appendOnly.equals("yes")) {
            found.add(new Risk(
                    "Redis has appendonly no, so a restart loses the events since its last snapshot.",
                    "appendonly yes",
                    !acceptsDataLoss));
        } else if (!sync.equals("always")) {
            found.add(new Risk(
                    "Redis has appendfsync " + sync + ", so a power failure may lose confirmed events.",
                    "appendfsync always",
                    false));
        }
        String policy = settings.getProperty("maxmemory-policy", "noeviction");
        if (!policy.equals("noeviction")) {
            found.add(new Risk(
                    "Redis has maxmemory-policy " + policy + ", so it may evict "
                            + (policy.startsWith("volatile")
                                    ? "the leases that keep each key's events in order."
                                    : "whole streams."),
                    "maxmemory-policy noeviction",
                    !acceptsDataLoss));
        }
        return found;
    }

    /**
     * Returns the settings by their names in redis.conf. Hosted servers often forbid CONFIG, and INFO has all but
     * appendfsync.
     */
    private Properties settings() {
        // A server that is loading or busy fails here, and so isn't taken for one that hides its settings.
        redis.call(RedisConnection::ping);
        Properties settings = ask(server -> server.getConfig("append*"));
        Properties info = ask(server -> server.info());
        if (info.containsKey("aof_enabled")) {
            settings.setProperty("appendonly", "1".equals(info.getProperty("aof_enabled")) ? "yes" : "no");
        }
        if (info.containsKey("maxmemory_policy")) {
            settings.setProperty("maxmemory-policy", info.getProperty("maxmemory_policy"));
        } else {
            settings.putAll(ask(server -> server.getConfig("maxmemory-policy")));
        }
        return settings;
    }

    private Properties ask(Function<RedisServerCommands, @Nullable Properties> command) {
        try {
            return requireNonNullElseGet(
                    redis.call(connection -> command.apply(connection.serverCommands())), Properties::new);
        } catch (RedisSystemException | InvalidDataAccessApiUsageException e) {
            log.debug("Redis doesn't tell its settings", e);
            return new Properties();
        }
    }
}
