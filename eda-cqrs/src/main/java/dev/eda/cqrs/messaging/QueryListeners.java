package dev.eda.cqrs.messaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.EventTooLargeException;
import dev.eda.engine.Engine;
import dev.eda.engine.EngineSettings;
import dev.eda.listener.ListenerRegistry;
import dev.eda.spi.Channels;
import dev.eda.spi.EventPattern;
import dev.eda.spi.Listener;
import dev.eda.spi.Membership;
import dev.eda.spi.Selector;
import dev.eda.spi.Storage;
import dev.eda.spi.Subscriber;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Answers other applications. Queries have a group of their own, so that they don't wait behind a backlog of events.
 * Their listeners never throw and aren't in the roster, so nothing is retried or parked.
 */
public record QueryListeners(Engine engine, Interceptors interceptors, Requests requests) {

    private static final Log log = LogFactory.getLog(QueryListeners.class);

    public void register(Handlers handlers, ListenerRegistry registry) {
        List<Handlers.Local> queries = handlers.on(Channels.QUERIES);
        Membership group = queries.isEmpty()
                ? null
                : new Membership(engine.settings().groupOrApplication() + ".queries", EdaListener.Start.LATEST, false);
        List<Listener> listeners = new ArrayList<>();
        queries.forEach(local -> listeners.add(listener(
                local.listenerId(),
                CommandListeners.selectorOf(local.type()),
                group,
                query -> Optional.of(answer(local, query)))));
        String provider = engine.settings().providerOf(Channels.QUERIES);
        boolean hasHandlers = handlers.all().findAny().isPresent();
        // On a broker there may be no shared roster to show that an application has lost its last handler.
        if (!EngineSettings.isInProcess(provider) && (hasHandlers || !provider.equals(Storage.PROVIDER))) {
            Selector questions = new Selector(
                    List.of(EventPattern.literal(Directory.WHO_HANDLES)), Set.of(Channels.QUERIES), Set.of(), 0, null);
            listeners.add(
                    listener(Directory.WHO_HANDLES, questions, group, question -> whoHandles(question, handlers)));
        }
        registry.register(new Subscriber(Channels.QUERIES, listeners, false));
    }

    private Optional<Reply> whoHandles(EventEnvelope question, Handlers handlers) {
        String group = engine.settings().groupOrApplication();
        if (handlers.find(question.payloadAs(Directory.LISTENER, String.class)) != null) {
            return Optional.of(Reply.of(List.of(group)));
        }
        return group.equals(question.payload().get(Directory.FORMER_GROUP))
                ? Optional.of(Reply.failed("The handler has been removed"))
                : Optional.empty();
    }

    private Listener listener(
            String id, Selector selector, @Nullable Membership group, Function<EventEnvelope, Optional<Reply>> answer) {
        return new Listener(
                id,
                Set.of(),
                List.of(selector),
                Map.of(),
                new Listener.Options(group, false, false, 0, null, null),
                (queries, context) -> {
                    EventEnvelope query = queries.get(0);
                    try {
                        if (query.header(Requests.EXPIRES, Long.class).orElse(0L) > System.currentTimeMillis()) {
                            answer.apply(query)
                                    .ifPresent(reply -> send(
                                            reply, query.header(Reply.REPLY_TO).orElseThrow()));
                        }
                    } catch (RuntimeException e) {
                        log.warn("Couldn't answer " + query, e);
                    }
                });
    }

    /** An exception's message may quote data that the caller isn't meant to have. */
    private Reply answer(Handlers.Local local, EventEnvelope query) {
        List<?> results;
        try {
            results = interceptors.handle(local, query);
        } catch (RuntimeException | Error e) {
            log.warn("The handler of " + query + " failed", e);
            return Reply.failed("The handler of the query '" + query.eventType() + "' in "
                    + engine.settings().application() + " failed with "
                    + e.getClass().getName());
        }
        String readAs = query.headers().get(Queries.RESULT_CLASS);
        try {
            return Reply.of(results.stream()
                    .map(result -> engine.payloads()
                            .write(result, result.getClass().getName().equals(readAs)))
                    .map(json -> new String(json, UTF_8))
                    .toList());
        } catch (EventSerializationException e) {
            log.warn("A result of " + query + " can't be sent", e);
            return Reply.failed("A result of the query '" + query.eventType() + "' can't be sent. " + e.getMessage());
        }
    }

    private void send(Reply reply, String key) {
        try {
            requests.sendAtOnce(reply.to(key));
        } catch (EventTooLargeException e) {
            requests.sendAtOnce(Reply.failed("The query's results are larger than eda.max-event-size. Ask for fewer.")
                    .to(key));
        }
    }
}
