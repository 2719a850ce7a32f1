package dev.eda.redis;

import dev.eda.workers.Workers;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.util.ClassUtils;

/** Lends a connection on which each command has a deadline, and which is replaced if it misses one. Thread-safe. */
interface RedisConnector extends AutoCloseable {

    <T> @Nullable T call(Function<RedisConnection, @Nullable T> commands);

    @Override
    default void close() {}

    /** Jedis needs no help. Its sockets have a time-out of two seconds by default, and its pool drops one that fails. */
    static RedisConnector of(RedisConnectionFactory factory, Workers workers) {
        return ClassUtils.isPresent("io.lettuce.core.RedisClient", RedisConnector.class.getClassLoader())
                        && LettuceConnector.supports(factory)
                ? new LettuceConnector(factory, workers)
                : new Borrowing(factory);
    }

    /** Takes the factory's connections as they are. */
    record Borrowing(RedisConnectionFactory factory) implements RedisConnector {

        @Override
        public <T> @Nullable T call(Function<RedisConnection, @Nullable T> commands) {
            try (RedisConnection connection = factory.getConnection()) {
                return commands.apply(connection);
            }
        }
    }
}
