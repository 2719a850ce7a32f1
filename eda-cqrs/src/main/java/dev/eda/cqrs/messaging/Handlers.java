package dev.eda.cqrs.messaging;

import dev.eda.EventEnvelope;
import dev.eda.MessageKey;
import dev.eda.codec.EventClass;
import dev.eda.codec.KeyReader;
import dev.eda.cqrs.LockKey;
import dev.eda.cqrs.StoredEvent;
import dev.eda.cqrs.aggregate.Aggregates;
import dev.eda.cqrs.aggregate.Repository;
import dev.eda.cqrs.channel.Channels;
import dev.eda.cqrs.model.AggregateModel;
import dev.eda.cqrs.model.Handler;
import dev.eda.cqrs.store.Events;
import dev.eda.listener.Results;
import dev.eda.spi.Selector;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** This application's command and query handlers, by type. */
public final class Handlers {

    /** The work runs the handler with its interceptors, transaction and locks, and returns stored events or a query's results. */
    record Local(EventClass type, Handler handler, Function<EventEnvelope, List<?>> work) {

        String listenerId() {
            return Handlers.listenerId(type.destination(), type.type());
        }

        Selector selector() {
            return BusListeners.selector(Set.of(type.destination()), List.of(type));
        }
    }

    private final Events events;
    private final Interceptors interceptors;
    private final Map<String, Local> byListenerId = new TreeMap<>();

    public Handlers(Events events, Interceptors interceptors) {
        this.interceptors = interceptors;
        this.events = events;
    }

    /** The id has nothing of the handler's class in it, so a handler can be renamed or moved. */
    static String listenerId(String channel, String type) {
        return (channel.equals(Channels.COMMANDS) ? "command:" : "query:") + type;
    }

    public void addAggregate(Repository repository, Aggregates aggregates) {
        for (Handler handler : repository.model().commandHandlers()) {
            boolean usesBeans = handler.takesBeans();
            add(
                    Channels.COMMANDS,
                    handler,
                    (command, lockKey) -> aggregates.run(repository, command, lockKey, usesBeans));
        }
    }

    public void addService(Handler handler, Handler.Call call) {
        // An application that has no place for the stores is refused at its start.
        events.sharedStores();
        add(
                Channels.COMMANDS,
                handler,
                (command, lockKey) -> events.stores()
                        .locked(
                                () -> {
                                    Optional.ofNullable(lockKey)
                                            .ifPresent(events.stores().streamStore()::lock);
                                    return command;
                                },
                                locked -> store(command, Handler.listOf(handler.call(call, command)))));
    }

    /** Stores the events in a stream of the command's own. A command may come again with its id, after a reset or from a sender that chose it. */
    private List<StoredEvent> store(EventEnvelope command, List<Object> decision) {
        if (decision.isEmpty()) {
            return List.of();
        }
        MessageKey key = command.key();
        String stream = events.qualify(AggregateModel.NO_AGGREGATE + "/" + command.eventId());
        return events.appendLocked(
                stream,
                events.stores().streamStore().lockStream(stream).version(),
                key == null ? decision : events.keyed(decision, key.partitionKey()));
    }

    public void addQuery(Handler handler, Handler.Call call) {
        add(Channels.QUERIES, handler, (query, lockKey) -> Handler.listOf(handler.call(call, query)));
    }

    /** The work is given each message, and the stored name of its {@link LockKey}. */
    private void add(String channel, Handler handler, BiFunction<EventEnvelope, @Nullable String, List<?>> work) {
        Results.checkAwaitable(handler.method());
        for (EventClass type : handler.messages()) {
            handler.require(
                    type.destination().equals(channel),
                    "Its first parameter must be of a class with " + annotationOf(channel));
            KeyReader lockKey =
                    channel.equals(Channels.COMMANDS) ? KeyReader.find(type.javaClass(), LockKey.class) : null;
            Local local = new Local(
                    type,
                    handler,
                    message -> interceptors.aroundHandling(
                            handler,
                            message,
                            () -> work.apply(
                                    message, lockKey == null ? null : valueOf(lockKey, handler.read(message)))));
            Local rival = byListenerId.put(local.listenerId(), local);
            handler.refuseRival(type.type(), rival == null ? null : rival.handler());
        }
    }

    private @Nullable String valueOf(KeyReader member, Object command) {
        return member.isNull(command)
                ? null
                : events.qualify(member.read(command).partitionKey());
    }

    static String annotationOf(String channel) {
        return channel.equals(Channels.COMMANDS) ? "@EdaCommand" : "@EdaQuery";
    }

    @Nullable
    Local find(String listenerId) {
        return byListenerId.get(listenerId);
    }

    public Stream<Handler> all() {
        return byListenerId.values().stream().map(Local::handler);
    }

    List<Local> on(String channel) {
        return byListenerId.values().stream()
                .filter(local -> local.type().destination().equals(channel))
                .toList();
    }
}
