package dev.eda.cqrs.model;

import dev.eda.EventEnvelope;
import dev.eda.Names;
import dev.eda.codec.EventClass;
import dev.eda.cqrs.Aggregate;
import dev.eda.cqrs.CommandHandler;
import dev.eda.cqrs.CommandRejectedException;
import dev.eda.cqrs.EventSourcingHandler;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.Assert;

/** An aggregate's class: what it decides, and what each event does to it. It keeps no state. */
public final class AggregateModel {

    /** The streams of commands that beans handle have this in the place of an aggregate's type. */
    public static final String NO_AGGREGATE = "command";

    private final Class<?> javaClass;
    private final Aggregate annotation;
    private final List<Handler> commandHandlers;
    private final Map<String, Handler> byCommand;
    private final Map<String, Handler> byEvent;

    private final Map<String, String> renamed;

    public AggregateModel(Class<?> javaClass, Function<MethodParameter, Object> beans) {
        Aggregate found = AnnotatedElementUtils.findMergedAnnotation(javaClass, Aggregate.class);
        Assert.isTrue(found != null, () -> javaClass.getName() + " has no @Aggregate");
        Names.check("type in the @Aggregate of " + javaClass.getName(), found.type());
        Assert.isTrue(
                !found.type().contains("/") && !found.type().equals(NO_AGGREGATE) && found.snapshotEvery() >= 0,
                () -> "The @Aggregate of " + javaClass.getName() + " needs a type other than '" + NO_AGGREGATE
                        + "' with no slash in it, and a snapshotEvery of 0 or more");
        this.javaClass = javaClass;
        this.annotation = found;
        this.commandHandlers = Handler.all(javaClass, CommandHandler.class, beans);
        this.byCommand = Handler.byType(commandHandlers);
        this.byEvent = Handler.byType(Handler.all(javaClass, EventSourcingHandler.class, beans));
        commandHandlers.forEach(this::checkCommandHandler);
        for (Handler handler : byEvent.values()) {
            handler.requireAdvances();
            handler.require(
                    !javaClass.isRecord() || handler.method().getReturnType() != void.class,
                    "A record can't change, so return the next one");
            handler.require(
                    !handler.takesBeans(),
                    "It runs again at every load, so it may take only the event and its envelope");
        }
        this.renamed = Handler.renamedTypes(events());
    }

    private void checkCommandHandler(Handler handler) {
        handler.require(
                handler.messages().stream().allMatch(EventClass::hasKey),
                "Mark the aggregate's id in its command with @EventKey");
        if (handler.annotation(CommandHandler.class).creates()) {
            handler.requireCanBegin();

        } else {
            handler.require(!handler.isStatic(), "Make it an instance method, or say creates = true");
        }
    }

    public Class<?> javaClass() {
        return javaClass;
    }

    public String type() {
        return annotation.type();
    }

    public int snapshotEvery() {
        return annotation.snapshotEvery();
    }

    public int version() {
        return annotation.version();
    }

    public List<Handler> commandHandlers() {
        return commandHandlers;
    }

    public List<EventClass> events() {
        return Handler.messagesOf(byEvent.values());
    }

    public String presentType(String eventType) {
        return renamed.getOrDefault(eventType, eventType);
    }

    /** Returns the command's events. The state is null if the aggregate doesn't exist. */
    public List<Object> decide(@Nullable Object state, EventEnvelope command) {
        Handler handler = byCommand.get(command.eventType());
        Assert.isTrue(handler != null, () -> javaClass.getName() + " has no handler for '" + command.eventType() + "'");
        if (handler.annotation(CommandHandler.class).creates() != (state == null)) {
            throw new CommandRejectedException(
                    "The " + type() + (state == null ? " doesn't exist" : " already exists"));
        }
        return Handler.listOf(handler.callOn(state, command));
    }

    /** Returns the state after the event. One that has no handler changes nothing, unless it is the first. */
    public Object evolve(@Nullable Object state, EventEnvelope event) {
        Handler handler = byEvent.get(event.eventType());
        if (handler == null) {
            Assert.state(
                    state != null,
                    () -> javaClass.getName() + " has no @EventSourcingHandler for its first event, '"
                            + event.eventType() + "'");
            return state;
        }
        return handler.advance(state, event);
    }
}
