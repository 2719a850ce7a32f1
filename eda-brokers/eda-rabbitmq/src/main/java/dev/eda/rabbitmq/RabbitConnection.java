package dev.eda.rabbitmq;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Address;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ChannelContinuationTimeoutException;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.DefaultExceptionHandler;
import dev.eda.workers.Workers;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.rabbit.connection.AbstractConnectionFactory;
import org.springframework.amqp.rabbit.support.RabbitExceptionTranslator;
import org.springframework.core.task.support.ExecutorServiceAdapter;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.util.ReflectionUtils;

/**
 * A connection of EDA's own, opened on demand. The application's won't do: RabbitMQ stops reading from a connection
 * that publishes during an alarm, and a dead instance's locks last until its connection is found dead. Thread-safe.
 */
final class RabbitConnection implements AutoCloseable {

    /** Spring AMQP shows a cluster's addresses only to subclasses. */
    static final Method ADDRESSES =
            requireNonNull(ReflectionUtils.findMethod(AbstractConnectionFactory.class, "getAddresses"));

    private static final int HEARTBEAT_SECONDS = 5;
    private static final int CONNECT_MILLIS = 5_000;
    private static final int CALL_MILLIS = 15_000;

    @FunctionalInterface
    interface Call<T> {
        T on(Channel channel) throws IOException;
    }

    private final AbstractConnectionFactory settings;
    private final String name;
    private final Workers workers;
    private final Queue<Channel> idle = new ConcurrentLinkedQueue<>();
    private volatile @Nullable Connection connection;
    private volatile @Nullable String blockedBy;

    /** The connection's socket, unless the client is set up to use none. Only closing it ends a blocked write. */
    private volatile @Nullable Socket socket;

    RabbitConnection(AbstractConnectionFactory settings, String name, Workers workers) {
        this.workers = workers;
        this.settings = settings;
        this.name = name;
    }

    Workers workers() {
        return workers;
    }

    /** A new channel, which the caller closes. Its consumers run on the connection's thread, and must not block. */
    Channel open() {
        try {
            return connection()
                    .openChannel()
                    .orElseThrow(() -> new IOException("The connection has no channel left. Raise channel_max."));
        } catch (IOException | TimeoutException e) {
            throw unchecked(e);
        }
    }

    <T> T call(Call<T> call) {
        return attempt(call).orElseThrow();
    }

    /** Returns nothing if the broker refuses the call with one of these reply codes. */
    <T> Optional<T> attempt(Call<T> call, int... refusals) {
        Channel channel = idle.poll();
        while (channel != null && !channel.isOpen()) {
            channel = idle.poll();
        }
        channel = channel != null ? channel : open();
        try {
            return Optional.of(call.on(channel));
        } catch (IOException e) {
            if (isRefusal(e, refusals)) {
                return Optional.empty();
            }
            dropIfSilent(e);
            throw unchecked(e);
        } finally {
            idle.add(channel);
        }
    }

    /** Drops the connection after a time-out, since a late answer could be mistaken for that of the next call. */
    private void dropIfSilent(IOException e) {
        if (e instanceof ChannelContinuationTimeoutException) {
            close();
        }
    }

    static boolean isRefusal(IOException e, int... replyCodes) {
        return e.getCause() instanceof ShutdownSignalException signal
                && Arrays.stream(replyCodes).anyMatch(code -> code == replyCode(signal));
    }

    static int replyCode(ShutdownSignalException signal) {
        return signal.getReason() instanceof AMQP.Channel.Close close ? close.getReplyCode() : -1;
    }

    static RuntimeException unchecked(Exception e) {
        return RabbitExceptionTranslator.convertRabbitAccessException(e);
    }

    static void closeQuietly(Channel channel) {
        try {
            channel.abort();
        } catch (IOException e) {
            LogFactory.getLog(RabbitConnection.class).debug("A channel didn't close cleanly", e);
        }
    }

    /** Connects if need be, and returns a name that no other connection has had. */
    String id() {
        return call(channel -> channel.getConnection().getId());
    }

    boolean isOpen() {
        Connection current = connection;
        return current != null && current.isOpen();
    }

    /** Why the broker has stopped reading from this connection, if it has. */
    @Nullable
    String blockedBy() {
        return isOpen() ? blockedBy : null;
    }

    private synchronized Connection connection() throws IOException, TimeoutException {
        Connection current = connection;
        if (current == null || !current.isOpen()) {
            current = connect();
            current.setId(UUID.randomUUID().toString());
            blockedBy = null;
            current.addBlockedListener(this::blocked, () -> blockedBy = null);
            connection = current;
        }
        return current;
    }

    @SuppressWarnings("ReferenceEquality") // Each alarm's reason is a string of its own.
    private void blocked(String reason) {
        blockedBy = reason;
        after(Duration.ofMillis(CALL_MILLIS), () -> {
            if (blockedBy == reason) {
                cut(socket);
            }
        });
    }

    private void after(Duration delay, Runnable action) {
        workers.startDaemon("eda-rabbitmq-timeout", () -> {
            workers.pause(delay);
            action.run();
        });
    }

    private static void cut(@Nullable Socket socket) {
        try {
            if (socket != null && !socket.isClosed()) {
                // Otherwise a TLS socket waits for the blocked write, to send its goodbye.
                socket.setSoLinger(true, 0);
                socket.close();
            }
        } catch (IOException e) {
            LogFactory.getLog(RabbitConnection.class).debug("A socket didn't close cleanly", e);
        }
    }

    private Connection connect() throws IOException, TimeoutException {
        ConnectionFactory factory = settings.getRabbitConnectionFactory().clone();
        // The engine reconnects by itself, since it has to know which deliveries and locks are void.
        factory.setAutomaticRecoveryEnabled(false);
        AtomicReference<@Nullable Socket> own = new AtomicReference<>();
        factory.setSocketConfigurator(factory.getSocketConfigurator().andThen(opened -> {
            own.set(opened);
            socket = opened;
        }));
        factory.setExceptionHandler(new DefaultExceptionHandler() {
            /** After missed heartbeats the client closes in an orderly way, and would wait for a blocked write for good. */
            @Override
            public void handleUnexpectedConnectionDriverException(Connection failed, Throwable cause) {
                super.handleUnexpectedConnectionDriverException(failed, cause);
                cut(own.get());
            }
        });
        factory.setRequestedHeartbeat(atMost(HEARTBEAT_SECONDS, factory.getRequestedHeartbeat()));
        factory.setConnectionTimeout(atMost(CONNECT_MILLIS, factory.getConnectionTimeout()));
        factory.setChannelRpcTimeout(atMost(CALL_MILLIS, factory.getChannelRpcTimeout()));
        CustomizableThreadFactory threads = new CustomizableThreadFactory("eda-rabbitmq-");
        threads.setDaemon(true);
        factory.setThreadFactory(threads);
        ReflectionUtils.makeAccessible(ADDRESSES);
        List<Address> addresses = new ArrayList<>();
        if (ReflectionUtils.invokeMethod(ADDRESSES, settings) instanceof List<?> given) {
            given.forEach(address -> addresses.add((Address) address));
        }
        // Deliveries only go into a queue, which is quicker than handing them to another thread first.
        ExecutorService sameThread = new ExecutorServiceAdapter(Runnable::run);
        return addresses.isEmpty()
                ? factory.newConnection(sameThread, name)
                : factory.newConnection(sameThread, addresses, name);
    }

    /** To the client, 0 means no limit. */
    private static int atMost(int limit, int given) {
        return given == 0 ? limit : Math.min(limit, given);
    }

    /** It is opened again if it is needed. */
    @Override
    public void close() {
        Connection current = connection;
        if (current != null) {
            // An orderly close needs the lock that a blocked write holds.
            Socket own = socket;
            after(Duration.ofSeconds(1), () -> cut(own));
            current.abort(1_000);
        }
    }
}
