package dev.eda.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.eda.EdaConfigurationException;
import dev.eda.transport.InboundMessage;
import dev.eda.workers.Workers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.DataAccessException;
import org.springframework.data.domain.Range;
import org.springframework.data.redis.connection.Limit;
import org.springframework.data.redis.connection.RedisClusterConnection;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.ReturnType;
import org.springframework.data.redis.connection.jedis.JedisConnection;
import org.springframework.data.redis.connection.stream.ByteRecord;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.connection.stream.StreamReadOptions;
import org.springframework.data.redis.core.script.RedisScript;

/**
 * Runs commands and the scripts beside this class. It uses no template, since that
 * would join a {@code MULTI} that the application has open on the thread.
 */
final class Redis implements AutoCloseable {

    enum Script {
        ACQUIRE,
        APPEND,
        COMMIT,
        COMPACT,
        FETCH,
        HEARTBEAT,
        JOIN,
        MOVE,
        REGISTER,
        RELEASE,
        SPANS,
        TRIM,
        UNCOMPACTED,
        UNREAD;

        @SuppressWarnings("ImmutableEnumChecker") // It only caches its text and its hash.
        private final RedisScript<?> source = RedisScript.of(read("shared") + read(name().toLowerCase(Locale.ROOT)));

        private static String read(String name) {
            try {
                return new ClassPathResource(name + ".lua", Redis.class).getContentAsString(UTF_8);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** This is well within the deadline of a command. */
    private static final Duration MAX_BLOCK = Duration.ofMillis(500);

    private final RedisConnectionFactory factory;
    private final Workers workers;
    private final RedisConnector connector;

    Redis(RedisConnectionFactory factory, Workers workers) {
        this.workers = workers;
        this.factory = factory;
        this.connector = RedisConnector.of(factory, workers);
    }

    /** One for {@link #awaitEntries}, which would hold up the commands of other threads. The caller closes it. */
    Redis withOwnConnection() {
        return new Redis(factory, workers);
    }

    <T> @Nullable T call(Function<RedisConnection, @Nullable T> commands) {
        try {
            return connector.call(connection -> {
                if (connection instanceof RedisClusterConnection) {
                    throw noCluster();
                }
                return commands.apply(connection);
            });
        } catch (DataAccessException e) {
            // A cluster can be addressed like a single server, and then shows itself only by these answers.
            throw String.valueOf(e.getMostSpecificCause().getMessage()).matches("(CROSSSLOT|MOVED|CLUSTERDOWN) .*")
                    ? noCluster()
                    : e;
        }
    }

    static EdaConfigurationException noCluster() {
        return new EdaConfigurationException(
                "The redis provider doesn't work on Redis Cluster, where one script can't reach several streams.",
                "Use a single server, or Sentinel.");
    }

    /** It connects again if it is needed. */
    @Override
    public void close() {
        connector.close();
    }

    /** Every script returns a list. Arguments are bytes, or go as their text. */
    List<?> run(Script script, List<String> keys, List<?> arguments) {
        byte[][] all = Stream.concat(keys.stream(), arguments.stream())
                .map(Redis::bytes)
                .toArray(byte[][]::new);
        return requireNonNull(call(connection -> {
            try {
                return connection
                        .scriptingCommands()
                        .<List<?>>evalSha(script.source.getSha1(), ReturnType.MULTI, keys.size(), all);
            } catch (DataAccessException e) {
                if (!String.valueOf(e.getMostSpecificCause().getMessage()).contains("NOSCRIPT")) {
                    throw e;
                }
                return connection
                        .scriptingCommands()
                        .<List<?>>eval(bytes(script.source.getScriptAsString()), ReturnType.MULTI, keys.size(), all);
            }
        }));
    }

    long number(Script script, List<String> keys, List<?> arguments) {
        return (Long) run(script, keys, arguments).get(0);
    }

    /** Waits until a stream has an entry after the given id, and returns those that may have one. */
    Set<String> awaitEntries(Map<String, String> lastIds, Duration wait) {
        // To Redis, zero means for ever.
        Duration block = Duration.ofMillis(Math.max(1, Math.min(wait.toMillis(), MAX_BLOCK.toMillis())));
        return requireNonNull(call(connection -> connection instanceof JedisConnection
                ? readRaw(connection, lastIds, block)
                : read(connection, lastIds, StreamReadOptions.empty().count(1).block(block))
                        .keySet()));
    }

    @SuppressWarnings("unchecked") // The API takes an array of a generic type.
    static Map<String, List<ByteRecord>> read(
            RedisConnection connection, Map<String, String> lastIds, StreamReadOptions options) {
        StreamOffset<byte[]>[] offsets = lastIds.entrySet().stream()
                .map(stream -> StreamOffset.create(bytes(stream.getKey()), ReadOffset.from(stream.getValue())))
                .toArray(StreamOffset[]::new);
        List<ByteRecord> entries = connection.streamCommands().xRead(options, offsets);
        return entries == null
                ? Map.of()
                : entries.stream().collect(Collectors.groupingBy(entry -> text(entry.getRequiredStream())));
    }

    /** Jedis lifts its socket's time-out for a command that it knows to block, but not for one that it only passes on. */
    private static Set<String> readRaw(RedisConnection connection, Map<String, String> lastIds, Duration block) {
        byte[][] arguments = Stream.of(
                        List.of("COUNT", 1, "BLOCK", block.toMillis(), "STREAMS"), lastIds.keySet(), lastIds.values())
                .flatMap(Collection::stream)
                .map(Redis::bytes)
                .toArray(byte[][]::new);
        return connection.execute("XREAD", arguments) == null ? Set.of() : lastIds.keySet();
    }

    /** Up to this many entries, from after the id to the bound. */
    List<ByteRecord> range(String stream, String afterId, Range.Bound<String> end, int count) {
        return requireNonNull(call(connection -> connection
                .streamCommands()
                .xRange(
                        bytes(stream),
                        Range.of(Range.Bound.exclusive(afterId), end),
                        Limit.limit().count(count))));
    }

    static byte[] bytes(Object value) {
        return value instanceof byte[] given ? given : value.toString().getBytes(UTF_8);
    }

    static String text(Object bytes) {
        return InboundMessage.text((byte[]) bytes);
    }
}
