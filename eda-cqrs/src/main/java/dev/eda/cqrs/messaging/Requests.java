package dev.eda.cqrs.messaging;

import static java.util.Objects.requireNonNull;

import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.MessageKey;
import dev.eda.cqrs.CqrsTimeoutException;
import dev.eda.engine.Engine;
import dev.eda.listener.ListenerRegistry;
import dev.eda.spi.Channels;
import dev.eda.spi.EventPattern;
import dev.eda.spi.Listener;
import dev.eda.spi.Membership;
import dev.eda.spi.Outgoing;
import dev.eda.spi.Selector;
import dev.eda.spi.Subscriber;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.springframework.util.Assert;

/**
 * Sends requests, and matches the replies. Every instance that has ever asked hears all replies, and takes those whose
 * key it awaits. Thread-safe.
 */
public final class Requests {

    /** On a query: the time after which nobody is waiting, in milliseconds since 1970. */
    static final String EXPIRES = "x-expires";

    /** A consumer of its own, so that no broadcast listener of the application's can hold up the replies. */
    private static final Membership REPLY_READER = new Membership("replies", EdaListener.Start.LATEST, true);

    private final Engine engine;
    private final ListenerRegistry registry;
    private final Map<String, CompletableFuture<Reply>> awaited = new ConcurrentHashMap<>();
    private volatile boolean listening;
    private boolean registered;

    public Requests(Engine engine, ListenerRegistry registry) {
        this.engine = engine;
        this.registry = registry;
    }

    /** A command goes through the outbox, in order with those that have been sent before it. */
    CompletableFuture<Reply> command(EventEnvelope command, Duration timeout) {
        return request(timeout, key -> engine.pipeline().publish(command.withHeaders(Map.of(Reply.REPLY_TO, key))));
    }

    CompletableFuture<Reply> query(EventEnvelope query, Duration timeout) {
        return request(
                timeout,
                key -> sendAtOnce(query.withHeaders(Map.of(
                        Reply.REPLY_TO,
                        key,
                        EXPIRES,
                        Long.toString(System.currentTimeMillis() + timeout.toMillis())))));
    }

    void sendAtOnce(EventEnvelope message) {
        Outgoing outgoing = engine.pipeline().prepare(message);
        requireNonNull(engine.providers().all().get(engine.settings().providerOf(message.destination())))
                .sendAtOnce(outgoing);
        engine.monitor().published(outgoing.envelope());
    }

    private CompletableFuture<Reply> request(Duration timeout, Consumer<String> send) {
        listen(timeout);
        String key = UUID.randomUUID().toString();
        CompletableFuture<Reply> reply = new CompletableFuture<>();
        awaited.put(key, reply);
        var unused = reply.orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
                .whenComplete((answer, failure) -> awaited.remove(key));
        send.accept(key);
        return reply;
    }

    /** Nothing if the time runs out. */
    static <T> Optional<T> await(CompletableFuture<T> reply) {
        try {
            return Optional.of(reply.get());
        } catch (ExecutionException timedOut) {
            return Optional.empty();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CqrsTimeoutException("Interrupted while waiting for an answer");
        }
    }

    /** An application whose handlers are all its own never reads the replies. */
    private void listen(Duration timeout) {
        if (listening) {
            return;
        }
        Assert.state(
                engine.settings().consumersEnabled(),
                "This instance can't hear another application's answer, since eda.consumers.enabled is false");
        // The web server takes requests a moment before the listeners have started.
        for (long start = System.nanoTime(); !engine.isConsuming(); LockSupport.parkNanos(10_000_000)) {
            Assert.state(
                    System.nanoTime() - start < timeout.toNanos(),
                    "Another application can't be asked until this one has started");
        }
        synchronized (this) {
            if (!registered) {
                registered = true;
                Listener replies = new Listener(
                        "eda.replies",
                        Set.of(),
                        List.of(new Selector(
                                List.of(EventPattern.literal(Reply.TYPE)),
                                Set.of(Channels.REPLIES),
                                Set.of(),
                                0,
                                null)),
                        Map.of(),
                        new Listener.Options(REPLY_READER, false, false, 0, null, null),
                        (events, context) -> complete(events.get(0)));
                registry.register(new Subscriber(replies.id(), List.of(replies), false));
            }
            listening = true;
        }
    }

    private void complete(EventEnvelope reply) {
        MessageKey key = reply.key();
        CompletableFuture<Reply> waiting = key == null ? null : awaited.get(key.partitionKey());
        if (waiting != null) {
            waiting.complete(Reply.read(reply));
        }
    }
}
