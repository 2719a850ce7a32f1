package dev.eda.engine;

import dev.eda.EventEnvelope;
import dev.eda.EventHandler;
import dev.eda.EventPublisher;
import dev.eda.Subscription;
import dev.eda.listener.ListenerRegistry;
import dev.eda.publish.Publisher;
import dev.eda.spi.EventPattern;
import java.util.Collection;
import java.util.Map;

/** The application's view of the engine. */
final class EnginePublisher implements EventPublisher {

    private final Engine engine;
    private final ListenerRegistry listeners;
    private final Publisher publisher;

    EnginePublisher(Engine engine, ListenerRegistry listeners, Publisher publisher) {
        this.engine = engine;
        this.listeners = listeners;
        this.publisher = publisher;
    }

    @Override
    public void publish(Object event) {
        publisher.publish(event);
    }

    @Override
    public void publish(String destination, String eventType, Object payload, Map<String, String> headers) {
        publisher.publish(destination, eventType, payload, headers);
    }

    @Override
    public void publish(EventEnvelope envelope) {
        publisher.publish(envelope);
    }

    @Override
    public void publishAll(Collection<?> events) {
        publisher.publishAll(events);
    }

    @Override
    public Subscription subscribe(String pattern, EventHandler handler) {
        return listeners.subscribe(EventPattern.of(pattern), handler);
    }

    @Override
    public void start() {
        engine.startPublishing();
        engine.startConsuming();
    }

    @Override
    public void stop() {
        engine.stopConsuming();
        engine.stopPublishing();
    }
}
