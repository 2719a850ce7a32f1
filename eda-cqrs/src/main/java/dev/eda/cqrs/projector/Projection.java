package dev.eda.cqrs.projector;

import dev.eda.EventEnvelope;
import dev.eda.Names;
import dev.eda.cqrs.Projector;
import dev.eda.cqrs.ResetHandler;
import dev.eda.cqrs.store.Events;
import dev.eda.cqrs.store.StreamStore;
import dev.eda.deliver.DecodedEvent;
import dev.eda.deliver.Delivery;
import dev.eda.deliver.Outcome;
import dev.eda.listener.ListenerRegistry;
import dev.eda.listener.Recipient;
import dev.eda.listener.Route;
import dev.eda.listener.Routes;
import dev.eda.spi.Listener;
import dev.eda.spi.Subscriber;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What one projector does with events. */
final class Projection {

    /** An event, and those of the projector's listeners that it is for. */
    record Routed(long position, DecodedEvent event, List<Recipient> recipients) {}

    /** A listener's failure, with the event that it was at. */
    static final class Failure extends IllegalStateException {

        private static final long serialVersionUID = 1;

        final String event;

        Failure(String projector, EventEnvelope event, Throwable cause) {
            super("The projector '" + projector + "' failed at " + event, cause);
            this.event = event.toString();
        }
    }

    final String name;
    final int version;
    final List<Listener> listeners;

    /** Calls its {@link ResetHandler}, if it has one. */
    final @Nullable Runnable reset;

    private final Supplier<Routes> routes;
    private final Delivery delivery;

    Projection(Projector annotation, Subscriber listeners, @Nullable Runnable reset, Delivery delivery) {
        this.name = Names.check("projector's name", annotation.name());
        this.version = annotation.version();
        this.reset = reset;
        this.listeners = listeners.listeners();
        this.delivery = delivery;
        ListenerRegistry own = new ListenerRegistry();
        own.register(listeners);
        this.routes = own.routes(listener -> true);
    }

    /** Reads only the events that are wanted. */
    List<Routed> route(List<StreamStore.Row> rows, Events events) {
        List<Routed> routed = new ArrayList<>(rows.size());
        for (StreamStore.Row row : rows) {
            Route route = routes.get()
                    .route(row.message().destination(), row.message().eventType());
            if (!route.recipients().isEmpty()) {
                routed.add(new Routed(row.position(), events.decode(row, route.presentType()), route.recipients()));
            }
        }
        return routed;
    }

    /** In order. A listener that takes a list gets consecutive events together, up to the next event for another listener or of another tenant. */
    void apply(List<Routed> events, Runnable onProgress) {
        List<DecodedEvent> run = new ArrayList<>();
        Listener gathering = null;
        for (Routed routed : events) {
            onProgress.run();
            DecodedEvent event = routed.event();
            check(event.unreadable(), event);
            for (Recipient recipient : routed.recipients()) {
                Listener listener = recipient.listener();
                if (!recipient.accepts(event.envelope())) {
                    continue;
                }
                if (gathering != null
                        && !(gathering.handler().equals(listener.handler())
                                && Objects.equals(
                                        run.get(0).envelope().tenant(),
                                        event.envelope().tenant()))) {
                    deliver(gathering, run);
                    run = new ArrayList<>();
                    gathering = null;
                }
                if (listener.options().batch()) {
                    gathering = listener;
                    run.add(event);
                } else {
                    deliver(listener, List.of(event));
                }
            }
        }
        if (gathering != null) {
            deliver(gathering, run);
        }
    }

    private void deliver(Listener listener, List<DecodedEvent> events) {
        if (delivery.attempt(listener, events) instanceof Outcome.Failed failed) {
            check(failed.cause(), events.get(0));
        }
    }

    private void check(@Nullable Throwable failure, DecodedEvent at) {
        if (failure != null) {
            throw new Failure(name, at.envelope(), failure);
        }
    }
}
