package dev.eda.cqrs.messaging;

import dev.eda.EventEnvelope;
import dev.eda.cqrs.NoHandlerException;
import dev.eda.engine.Engine;
import dev.eda.engine.EngineSettings;
import dev.eda.spi.Channels;
import dev.eda.spi.Storage;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Knows whether another application handles a type, since the bus drops what nobody listens to. A shared database's roster
 * also lists applications that are down. Where there is none, it asks over the bus. Thread-safe.
 */
final class Directory {

    static final String WHO_HANDLES = "eda.who-handles";

    private static final Duration MAX_WAIT = Duration.ofSeconds(10);
    private static final long ASK_AGAIN_MILLIS = 1_000;

    private final Engine engine;
    private final Requests requests;
    private final Set<String> known = ConcurrentHashMap.newKeySet();

    Directory(Engine engine, Requests requests) {
        this.engine = engine;
        this.requests = requests;
    }

    void requireHandler(EventEnvelope message, Duration timeout) {
        String id = Handlers.listenerId(message.destination(), message.eventType());
        if (known.contains(id)) {
            return;
        }
        String provider = engine.settings().providerOf(message.destination());
        String nobody = "No handler for the " + id.replaceFirst(":", " '") + "'";
        if (EngineSettings.isInProcess(provider)) {
            throw new NoHandlerException(
                    nobody + " is in this application, and the provider " + provider + " reaches no other");
        }
        Storage storage = engine.buses().storage();
        boolean rosterKnowsAll =
                provider.equals(Storage.PROVIDER) && message.destination().equals(Channels.COMMANDS);
        if ((storage == null || storage.groupsWith(id).isEmpty()) && (rosterKnowsAll || !answers(id, timeout))) {
            throw new NoHandlerException(nobody + " is in this application, or in another that is running");
        }
        known.add(id);
    }

    /** Several times, since a broker may be joining either side to a new topic just then. */
    private boolean answers(String listenerId, Duration timeout) {
        long end = System.nanoTime() + Math.min(timeout.toNanos(), MAX_WAIT.toNanos());
        CompletableFuture<Reply> any =
                new CompletableFuture<Reply>().orTimeout(end - System.nanoTime(), TimeUnit.NANOSECONDS);
        while (!any.isDone()) {
            EventEnvelope question = EventEnvelope.builder(Channels.QUERIES, WHO_HANDLES)
                    .payload(Map.of("listener", listenerId))
                    .build();
            var unused = requests.query(question, Duration.ofNanos(Math.max(0, end - System.nanoTime())))
                    .thenAccept(any::complete);
            Requests.await(any.copy().orTimeout(ASK_AGAIN_MILLIS, TimeUnit.MILLISECONDS));
        }
        return !any.isCompletedExceptionally();
    }
}
