package dev.eda.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.eda.transport.InboundMessage;
import dev.eda.workers.Workers;
import io.lettuce.core.api.async.RedisAsyncCommands;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.DataAccessException;
import org.springframework.data.domain.Range;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.connection.Limit;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.ReturnType;
import org.springframework.data.redis.connection.stream.ByteRecord;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.connection.stream.StreamReadOptions;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.util.ClassUtils;

/**
 * Runs commands and the scripts beside this class. It takes connections straight from the factory, since a template
 * would join a {@code MULTI} that the application has open on the thread.
 */
final class Redis {

    enum Script {
        ACQUIRE,
        APPEND,
        COMMIT,
        COMPACT,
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

    private static final boolean LETTUCE =
            ClassUtils.isPresent("io.lettuce.core.RedisClient", Redis.class.getClassLoader());

    private final RedisConnectionFactory factory;
    private final Workers workers;

    Redis(RedisConnectionFactory factory, Workers workers) {
        this.workers = workers;
        this.factory = factory;
    }

    RedisConnection connect() {
        return factory.getConnection();
    }

    <T> @Nullable T call(Function<RedisConnection, @Nullable T> commands) {
        try (RedisConnection connection = connect()) {
            if (LETTUCE) {
                Lettuce.awaitConnected(connection, workers);
            }
            return commands.apply(connection);
        }
    }

    /** Loaded only if Lettuce is there. */
    private static final class Lettuce {

        private static final Duration RECONNECT_TIMEOUT = Duration.ofSeconds(3);

        /** While it reconnects, Lettuce would keep a command waiting for the application's whole time-out, a minute by default. */
        @SuppressWarnings("deprecation") // Spring Data gives out only the commands, and not their connection.
        static void awaitConnected(RedisConnection connection, Workers workers) {
            if (connection.getNativeConnection() instanceof RedisAsyncCommands<?, ?> commands
                    && !workers.waitUntil(commands.getStatefulConnection()::isOpen, RECONNECT_TIMEOUT)) {
                throw new RedisConnectionFailureException("The connection to Redis is down");
            }
        }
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

    /** Up to this many entries of each stream, from after the given id. Unless the wait is zero, it waits for one. */
    @SuppressWarnings("unchecked") // The API takes an array of a generic type.
    static Map<String, List<ByteRecord>> read(
            RedisConnection connection, Map<String, String> lastIds, int count, Duration wait) {
        StreamOffset<byte[]>[] offsets = lastIds.entrySet().stream()
                .map(stream -> StreamOffset.create(bytes(stream.getKey()), ReadOffset.from(stream.getValue())))
                .toArray(StreamOffset[]::new);
        StreamReadOptions options = StreamReadOptions.empty().count(count);
        List<ByteRecord> entries =
                connection.streamCommands().xRead(wait.isZero() ? options : options.block(wait), offsets);
        return entries == null
                ? Map.of()
                : entries.stream().collect(Collectors.groupingBy(entry -> text(entry.getRequiredStream())));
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
