package dev.eda.redis;

import dev.eda.workers.Workers;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnection;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionProvider;

/**
 * A connection of EDA's own, from the application's client. The factory's shared one won't do: Lettuce lets a command
 * wait for a minute by default, and then keeps the silent connection. Thread-safe.
 */
final class LettuceConnector implements RedisConnector {

    private static final Duration MAX_TIMEOUT = Duration.ofSeconds(10);

    private final LettuceConnectionFactory factory;
    private final Workers workers;
    private final Duration timeout;
    private @Nullable CompletableFuture<StatefulRedisConnection<byte[], byte[]>> current;

    LettuceConnector(RedisConnectionFactory factory, Workers workers) {
        this.factory = (LettuceConnectionFactory) factory;
        this.workers = workers;
        long given = this.factory.getTimeout();
        this.timeout = given > 0 && given < MAX_TIMEOUT.toMillis() ? Duration.ofMillis(given) : MAX_TIMEOUT;
    }

    static boolean supports(RedisConnectionFactory factory) {
        return factory instanceof LettuceConnectionFactory lettuce && !lettuce.isClusterAware();
    }

    @Override
    public <T> @Nullable T call(Function<RedisConnection, @Nullable T> commands) {
        StatefulRedisConnection<byte[], byte[]> own;
        try {
            own = connection().join();
        } catch (CompletionException e) {
            // With a fixed list of a master and its replicas, the client has no address, and only the factory can
            // connect.
            if (e.getCause() instanceof IllegalStateException) {
                return new Borrowing(factory).call(commands);
            }
            throw new RedisConnectionFailureException("Unable to connect to Redis", e.getCause());
        }
        try (RedisConnection connection =
                new LettuceConnection(own, new Only(own), timeout.toMillis(), factory.getDatabase())) {
            return commands.apply(connection);
        } catch (QueryTimeoutException e) {
            var unused = own.closeAsync();
            throw e;
        }
    }

    /** One that Lettuce is reconnecting is replaced too, since a command would wait for that until its deadline. */
    private synchronized CompletableFuture<StatefulRedisConnection<byte[], byte[]>> connection() {
        if (current == null
                || current.isCompletedExceptionally()
                || (current.isDone() && !current.join().isOpen())) {
            close();
            current = connect();
        }
        return current;
    }

    /** It connects on another thread, because the handshake has the application's time-out. */
    private CompletableFuture<StatefulRedisConnection<byte[], byte[]>> connect() {
        CompletableFuture<StatefulRedisConnection<byte[], byte[]>> result = new CompletableFuture<>();
        workers.startDaemon("eda-redis-connect", () -> {
            try {
                StatefulRedisConnection<byte[], byte[]> opened =
                        ((RedisClient) factory.getRequiredNativeClient()).connect(ByteArrayCodec.INSTANCE);
                opened.setTimeout(timeout);
                if (!result.complete(opened)) {
                    opened.close();
                }
            } catch (RuntimeException e) {
                result.completeExceptionally(e);
            }
        });
        return result.orTimeout(MAX_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public synchronized void close() {
        if (current != null) {
            var unused = current.thenCompose(StatefulConnection::closeAsync);
            current = null;
        }
    }

    /** Spring Data asks for another connection for a blocking command, and gets the same one. */
    private record Only(StatefulRedisConnection<byte[], byte[]> own) implements LettuceConnectionProvider {

        @Override
        public <T extends StatefulConnection<?, ?>> CompletionStage<T> getConnectionAsync(Class<T> type) {
            return CompletableFuture.completedFuture(type.cast(own));
        }

        @Override
        public void release(StatefulConnection<?, ?> connection) {}
    }
}
