package dev.eda.jpa;

import dev.eda.EdaEvent;
import dev.eda.EventPublisher;
import dev.eda.codec.EventClass;
import java.util.function.Supplier;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.PayloadApplicationEvent;
import org.springframework.context.event.GenericApplicationListener;
import org.springframework.core.ResolvableType;

/** Publishes each application event that carries {@link EdaEvent}, on the caller's thread and so in its transaction. */
record ApplicationEventBridge(Supplier<EventPublisher> publisher) implements GenericApplicationListener {

    static Object payloadOf(ApplicationEvent event) {
        return event instanceof PayloadApplicationEvent<?> wrapper ? wrapper.getPayload() : event;
    }

    @Override
    public boolean supportsEventType(ResolvableType type) {
        return PayloadApplicationEvent.class.isAssignableFrom(type.toClass()) || EventClass.of(type.toClass()) != null;
    }

    @Override
    public void onApplicationEvent(ApplicationEvent event) {
        Object payload = payloadOf(event);
        if (EventClass.of(payload.getClass()) != null) {
            publisher.get().publish(payload);
        }
    }

    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }

    /** It runs first, so that an event is on the bus before any that Spring's other listeners publish because of it. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
