package dev.eda.cqrs.messaging;

import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.MessageKey;
import dev.eda.cqrs.CqrsTimeoutException;
import dev.eda.cqrs.channel.Channels;
import dev.eda.engine.ModuleContext;
import dev.eda.listener.ListenerRegistry;
import dev.eda.spi.Listener;
import dev.eda.spi.Outgoing;
import dev.eda.spi.Selector;
import dev.eda.spi.Subscriber;
import dev.eda.transport.Membership;
import dev.eda.workers.Polling;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.springframework.util.Assert;

/**
 * Sends requests, and matches the replies. Every instance that has ever asked hears all replies, and takes those whose
 * key it awaits. Thread-safe.
 */
public final class Requests {

    /** On a query: the time after which nobody is waiting, in milliseconds since 1970. */
    private static final String EXPIRES = "x-expires";

    /** A consumer of its own, so that no broadcast listener of the application's can hold up the replies. */
    private static final Membership REPLY_READER = new Membership("replies", EdaListener.Start.LATEST, true);

    private final ModuleContext engine;
    private final ListenerRegistry registry;
    private final Map<String, CompletableFuture<Reply>> awaited = new ConcurrentHashMap<>();
    private volatile boolean listening;
    private boolean registered;

    Requests(ModuleContext engine, ListenerRegistry registry) {
        this.engine = engine;
        this.registry = registry;
    }

    /** A command goes through the outbox, in order with those that have been sent before it. */
    CompletableFuture<Reply> command(EventEnvelope command, Duration timeout) {
        return request(timeout, key -> engine.pipeline().publish(command.withHeaders(Map.of(Reply.REPLY_TO, key))));
    }

    CompletableFuture<Reply> query(EventEnvelope query, Duration timeout) {
        return request(timeout, key -> {
            long expires = engine.workers().systemTime().plus(timeout).toEpochMilli();
            sendAtOnce(query.withHeaders(Map.of(Reply.REPLY_TO, key, EXPIRES, Long.toString(expires))));
        });
    }

    /** By the system's time, since the two applications don't share a clock that a test has moved. */
    boolean hasExpired(EventEnvelope query) {
        return query.header(EXPIRES, Long.class).orElse(0L)
                <= engine.workers().systemTime().toEpochMilli();
    }

    void sendAtOnce(EventEnvelope message) {
        Outgoing outgoing = engine.pipeline().prepare(message);
        engine.providerOf(message.destination()).orElseThrow().sendAtOnce(outgoing);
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
        Assert.state(
                Polling.until(engine.workers(), timeout, engine::isConsuming),
                "Another application can't be asked until this one has started");
        synchronized (this) {
            if (!registered) {
                registered = true;
                Selector selector = BusListeners.selector(Channels.REPLIES, Reply.TYPE, null);
                Listener replies = BusListeners.triedOnce(
                        "eda.replies", selector, REPLY_READER, (events, context) -> complete(events.get(0)));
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
