package dev.eda.nats;

import dev.eda.workers.Workers;
import io.nats.client.Connection;
import io.nats.client.ErrorListener;
import io.nats.client.JetStreamApiException;
import io.nats.client.JetStreamManagement;
import io.nats.client.Nats;
import io.nats.client.Options;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.support.ExecutorServiceAdapter;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** One connection, which is opened on demand and replaced after a failure. Thread-safe. */
final class NatsClient implements AutoCloseable, ErrorListener {

    static final Duration TIMEOUT = Duration.ofSeconds(5);

    interface Call<T> {
        T on(JetStreamManagement jetStream) throws IOException, JetStreamApiException, InterruptedException;
    }

    private final Options options;
    private final ScheduledThreadPoolExecutor timer;
    private volatile @Nullable Connection connection;
    private volatile String serversError = "";
    private volatile String clientsError = "";

    NatsClient(Options.Builder given, Workers workers) {
        // The client's own threads would keep the JVM alive.
        CustomizableThreadFactory threads = new CustomizableThreadFactory("eda-nats-timer-");
        threads.setDaemon(true);
        ExecutorService pool = new ExecutorServiceAdapter(workers.executor("eda-nats-")::execute);
        timer = new ScheduledThreadPoolExecutor(1, threads);
        // A client that reconnects by itself would send what it has buffered long after that was reported as failed.
        options = given.noReconnect()
                .connectionName("eda")
                .connectionTimeout(TIMEOUT)
                .pingInterval(Duration.ofSeconds(3))
                .maxPingsOut(3)
                .reportNoResponders()
                .dataPortType(AsciiHeadersPort.class.getName())
                .errorListener(this)
                .executor(pool)
                .connectExecutor(pool)
                .callbackExecutor(pool)
                .scheduledExecutor(timer)
                .build();
    }

    synchronized Connection connection() {
        Connection current = connection;
        if (current == null || current.getStatus() != Connection.Status.CONNECTED) {
            try {
                serversError = "";
                current = Nats.connect(options);
                connection = current;
            } catch (IOException | InterruptedException e) {
                // The client's message lists the URLs, with their passwords.
                throw failure(
                        e instanceof IOException
                                ? new IOException("No NATS server took the connection. "
                                        + (serversError.isEmpty() ? clientsError : serversError))
                                : e);
            }
        }
        return current;
    }

    <T> T call(Call<T> call) {
        return attempt(call).orElseThrow();
    }

    /** Returns nothing if JetStream answers with one of these error codes. */
    <T> Optional<T> attempt(Call<T> call, Integer... refusals) {
        try {
            return Optional.of(call.on(connection().jetStreamManagement()));
        } catch (JetStreamApiException | IOException | InterruptedException e) {
            if (e instanceof JetStreamApiException answer && List.of(refusals).contains(answer.getApiErrorCode())) {
                return Optional.empty();
            }
            throw failure(e);
        }
    }

    static RuntimeException failure(Exception cause) {
        if (cause instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        return new IllegalStateException("A call to NATS JetStream failed: " + cause.getMessage(), cause);
    }

    @Override
    public void errorOccurred(Connection failed, String error) {
        serversError = error;
        LogFactory.getLog(NatsClient.class).warn("NATS reports: " + error);
    }

    @Override
    public void exceptionOccurred(Connection failed, Exception cause) {
        clientsError = cause.toString();
    }

    @Override
    public void close() {
        try (Connection unused = connection) {
            timer.shutdown();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
