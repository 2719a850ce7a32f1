package dev.eda.memory;

import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.consume.Dispatcher;
import dev.eda.consume.FanOut;
import dev.eda.consume.InLaneDispatcher;
import dev.eda.consume.Routed;
import dev.eda.consume.Work;
import dev.eda.deliver.ConsumerContext;
import dev.eda.deliver.Delivery;
import dev.eda.deliver.EventReader;
import dev.eda.deliver.RetrySchedule;
import dev.eda.listener.Recipient;
import dev.eda.listener.Route;
import dev.eda.listener.Routes;
import dev.eda.spi.EngineClock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Hands envelopes to this JVM's listeners, with their retries, on whichever thread calls it. */
final class LocalListeners {

    private final Supplier<Routes> routes;
    private final EventReader reader;
    private final EngineClock clock;
    private final InLaneDispatcher dispatcher;
    private final FanOut fanOut;

    LocalListeners(
            Supplier<Routes> routes, ConsumerContext context, int defaultRetries, InLaneDispatcher.GiveUp giveUp) {
        this.routes = routes;
        this.reader = context.reader();
        this.clock = context.clock();
        Delivery delivery = context.delivery(null, new Semaphore(Integer.MAX_VALUE));
        this.dispatcher =
                new InLaneDispatcher(delivery, new RetrySchedule(context.retries(), defaultRetries), clock, giveUp);
        this.fanOut = new FanOut(dispatcher);
    }

    /** For an event that has only just been made, so that the clock needn't be read again. */
    void deliverAtOnce(EventEnvelope event) {
        Route route = routeOf(event);
        fanOut.deliver(
                reader.read(event, route.presentType(), event.timestamp(), event.timestamp()), route.recipients());
    }

    void deliver(List<EventEnvelope> events) {
        fanOut.deliver(
                events.stream().map(event -> routed(event, event.timestamp())).toList());
    }

    void run(List<Work> fromLanes) {
        fanOut.run(fromLanes);
    }

    /** Runs every listener, and completes the outcome with the first final failure instead of making a dead letter. */
    void deliverReporting(EventEnvelope event, CompletableFuture<Boolean> outcome) {
        List<Throwable> failures = new ArrayList<>(0);
        try {
            Dispatcher reporting =
                    dispatcher.givingUpTo((recipient, arrival, attempts, failure) -> failures.add(failure));
            Routed routed = routed(event, event.timestamp());
            routed.recipients().forEach(recipient -> reporting.deliver(recipient, routed.event()));
        } catch (RuntimeException | Error e) {
            failures.add(e);
        }
        if (failures.isEmpty()) {
            outcome.complete(true);
        } else {
            outcome.completeExceptionally(failures.get(0));
        }
    }

    /** Throws at once if the listener is gone, so that its dead letter is kept. */
    Runnable replayOf(String listenerId, EventEnvelope event) {
        Recipient recipient = routeOf(event)
                .recipient(listenerId)
                .orElseThrow(() -> new EventPublishException("No listener '" + listenerId + "' listens to " + event));
        return () ->
                dispatcher.replay(recipient, routed(event, event.timestamp()).event());
    }

    Route routeOf(EventEnvelope event) {
        return routes.get().route(event.destination(), event.eventType());
    }

    Routed routed(EventEnvelope event, Instant arrivedAt) {
        Route route = routeOf(event);
        return new Routed(reader.read(event, route.presentType(), arrivedAt, clock.now()), route.recipients());
    }
}
