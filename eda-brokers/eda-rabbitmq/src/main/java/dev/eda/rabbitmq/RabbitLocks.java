package dev.eda.rabbitmq;

import com.rabbitmq.client.AMQP;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.util.Assert;

/** Locks between instances, as exclusive queues. They go when their connection does. Thread-safe. */
final class RabbitLocks {

    private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(30);

    private final RabbitConnection connection;

    /**
     * The broker lets a connection take a lock that it already holds, so this instance's threads also need a local
     * lock.
     */
    private final Map<String, Object> monitors = new ConcurrentHashMap<>();

    RabbitLocks(RabbitConnection connection) {
        this.connection = connection;
    }

    /** Declares the queue, and returns false if another connection has it. */
    boolean tryLock(String name) {
        return connection
                .attempt(
                        channel -> channel.queueDeclare(name, false, true, false, Map.of("x-queue-type", "classic")),
                        AMQP.RESOURCE_LOCKED)
                .isPresent();
    }

    /**
     * A lock that can't be released would stop its partition for good, so in that case the whole connection is closed.
     */
    void unlock(String name) {
        if (!connection.isOpen()) {
            return;
        }
        try {
            connection.attempt(channel -> channel.queueDelete(name), AMQP.RESOURCE_LOCKED);
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    /** Runs the action while nobody else does so under this name. The action may take the lock again. */
    void withLock(String name, Runnable action) {
        Object monitor = monitors.computeIfAbsent(name, unused -> new Object());
        if (Thread.holdsLock(monitor)) {
            action.run();
            return;
        }
        synchronized (monitor) {
            Assert.state(
                    connection.workers().waitUntil(() -> tryLock(name), LOCK_TIMEOUT),
                    () -> "Another instance has had " + name + " for " + LOCK_TIMEOUT.toSeconds() + " s");
            try {
                action.run();
            } finally {
                unlock(name);
            }
        }
    }
}
