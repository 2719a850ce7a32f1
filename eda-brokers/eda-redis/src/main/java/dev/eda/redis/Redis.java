package dev.eda.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.ReturnType;
import org.springframework.data.redis.core.script.RedisScript;

/**
 * Runs commands and the scripts beside this class. It takes connections straight from the factory, since a template
 * would join a {@code MULTI} that the application has open on the thread.
 */
final class Redis {

    enum Script {
        ACQUIRE,
        APPEND,
        FETCH,
        HEARTBEAT,
        JOIN,
        MOVE,
        REGISTER,
        RELEASE,
        SHELF,
        TRIM,
        UNREAD;

        @SuppressWarnings("ImmutableEnumChecker") // It only caches its text and its hash.
        private final RedisScript<?> source =
                RedisScript.of(new ClassPathResource(name().toLowerCase(Locale.ROOT) + ".lua", Redis.class));
    }

    private final RedisConnectionFactory factory;

    Redis(RedisConnectionFactory factory) {
        this.factory = factory;
    }

    RedisConnection connect() {
        return factory.getConnection();
    }

    <T> @Nullable T call(Function<RedisConnection, @Nullable T> commands) {
        try (RedisConnection connection = connect()) {
            return commands.apply(connection);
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

    static byte[] bytes(Object value) {
        return value instanceof byte[] given ? given : value.toString().getBytes(UTF_8);
    }

    static String text(Object bytes) {
        return new String((byte[]) bytes, UTF_8);
    }
}
