package dev.eda.listener;

import dev.eda.DeliveryContext;
import dev.eda.EventEnvelope;
import dev.eda.spi.Listener;
import java.util.List;

/** Calls a listener method, and returns only when its work is done. */
record MethodHandler(BeanMethod method, Arguments arguments) implements Listener.Handler {

    @Override
    public void handle(List<EventEnvelope> events, DeliveryContext context) throws Exception {
        Results.await(method.invoke(arguments.resolve(events, context)));
    }

    @Override
    public Class<?> payloadClass() {
        return arguments.payloadClass();
    }

    String name() {
        return method.name();
    }

    @Override
    public String toString() {
        return method.toString();
    }
}
