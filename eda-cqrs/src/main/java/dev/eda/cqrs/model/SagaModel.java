package dev.eda.cqrs.model;

import static java.util.Objects.requireNonNull;

import dev.eda.EventEnvelope;
import dev.eda.Names;
import dev.eda.codec.EventClass;
import dev.eda.codec.KeyReader;
import dev.eda.codec.PersonalClasses;
import dev.eda.cqrs.CommandRejected;
import dev.eda.cqrs.DeadlineHandler;
import dev.eda.cqrs.RejectionHandler;
import dev.eda.cqrs.Saga;
import dev.eda.cqrs.SagaContext;
import dev.eda.cqrs.SagaHandler;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.Assert;

/** A saga's class: which events reach it, and its handlers. It keeps no state. */
public final class SagaModel {

    /** The sagas that an event is for. */
    public record Target(Association association, boolean starts) {}

    public record Association(String property, String value) {

        public static Association of(String property, Object value) {
            return new Association(
                    Names.check("property", property), Names.check("association's value", KeyReader.text(value)));
        }
    }

    private final Class<?> javaClass;
    private final String type;
    private final Map<String, Handler> byEvent;
    private final Map<String, Handler> byRejected;
    private final Map<String, Handler> byDeadline = new HashMap<>();

    /** For each event type, the property that its handler is associated by. */
    private final Map<String, KeyReader> properties = new HashMap<>();

    public SagaModel(Class<?> javaClass, Function<MethodParameter, Object> beans) {
        Saga annotation = AnnotatedElementUtils.findMergedAnnotation(javaClass, Saga.class);
        Assert.isTrue(annotation != null, () -> javaClass.getName() + " has no @Saga");
        this.javaClass = javaClass;
        this.type = Names.check("type in the @Saga of " + javaClass.getName(), annotation.type());
        List<Handler> handlers = Handler.all(javaClass, SagaHandler.class, beans);
        this.byEvent = Handler.byType(handlers);
        this.byRejected = Handler.byType(Handler.all(javaClass, RejectionHandler.class, beans));
        for (Handler handler : Handler.all(javaClass, DeadlineHandler.class, beans)) {
            String name = handler.annotation(DeadlineHandler.class).value();
            handler.refuseRival(name, byDeadline.put(name, handler));
        }
        handlers().forEach(Handler::requireAdvances);
        boolean starts = false;
        for (Handler handler : handlers) {
            SagaHandler settings = handler.annotation(SagaHandler.class);
            if (settings.starts()) {
                handler.requireCanBegin();
                starts = true;
            }
            for (EventClass event : handler.messages()) {
                Assert.isTrue(
                        !PersonalClasses.propertiesOf(event.javaClass()).contains(settings.associatedBy()),
                        () -> "An association is stored in the clear, so " + javaClass.getName()
                                + " can't be associated by the @PersonalData '" + settings.associatedBy() + "'");
                properties.put(event.type(), KeyReader.named(event.javaClass(), settings.associatedBy()));
            }
        }
        Assert.isTrue(starts, () -> "The saga " + javaClass.getName() + " has no @SagaHandler(starts = true)");
    }

    public Class<?> javaClass() {
        return javaClass;
    }

    public String type() {
        return type;
    }

    public Stream<Handler> handlers() {
        return Stream.of(byEvent, byRejected, byDeadline).flatMap(each -> each.values().stream());
    }

    public List<EventClass> events() {
        return Handler.messagesOf(byEvent.values());
    }

    /** Null if the saga has no handler for the event, or the event has no value to go by. */
    public @Nullable Target targetOf(EventEnvelope event) {
        KeyReader property = properties.get(event.eventType());
        if (property == null) {
            return null;
        }
        Handler handler = requireNonNull(byEvent.get(event.eventType()));
        SagaHandler settings = handler.annotation(SagaHandler.class);
        Object payload = handler.read(event);
        return property.isNull(payload)
                ? null
                : new Target(
                        new Association(
                                settings.associatedBy(), property.read(payload).partitionKey()),
                        settings.starts());
    }

    public boolean associatesBy(String property) {
        return byEvent.values().stream()
                .anyMatch(handler ->
                        handler.annotation(SagaHandler.class).associatedBy().equals(property));
    }

    public boolean hasDeadline(String name) {
        return byDeadline.containsKey(name);
    }

    /** Each of these returns the next state. A static handler only begins a saga, so one that is running stays as it is. */
    public Object onEvent(@Nullable Object state, EventEnvelope event, SagaContext context) {
        Handler handler = requireNonNull(byEvent.get(event.eventType()));
        return state != null && handler.isStatic() ? state : handler.advance(state, event, context);
    }

    public Object onDeadline(Object state, String name, SagaContext context) {
        Handler handler = byDeadline.get(name);
        Assert.state(handler != null, () -> javaClass.getName() + " has no @DeadlineHandler(\"" + name + "\")");
        return handler.advance(state, context);
    }

    /** Without a handler the saga would wait for good, so that is a failure. */
    public Object onRejection(Object state, EventEnvelope command, CommandRejected rejection, SagaContext context) {
        Handler handler = byRejected.get(command.eventType());
        Assert.state(
                handler != null,
                () -> "The command '" + command.eventType() + "' was rejected, and " + javaClass.getName()
                        + " has no @RejectionHandler for it");
        return handler.advance(state, command, rejection, context);
    }
}
