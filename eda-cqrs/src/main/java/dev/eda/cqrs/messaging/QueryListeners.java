package dev.eda.cqrs.messaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.cqrs.channel.Channels;
import dev.eda.engine.EngineSettings;
import dev.eda.engine.ModuleContext;
import dev.eda.listener.ListenerRegistry;
import dev.eda.privacy.KeyScope;
import dev.eda.spi.Listener;
import dev.eda.spi.Selector;
import dev.eda.spi.Subscriber;
import dev.eda.store.Storage;
import dev.eda.transport.Membership;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Answers other applications. Queries have a group of their own, so that they don't wait behind a backlog of events.
 * Their listeners never throw and aren't in the roster, so nothing is retried or parked.
 */
public record QueryListeners(ModuleContext engine, Requests requests) {

    private static final Log log = LogFactory.getLog(QueryListeners.class);

    public void register(Handlers handlers, ListenerRegistry registry) {
        List<Handlers.Local> queries = handlers.on(Channels.QUERIES);
        Membership group = queries.isEmpty()
                ? null
                : new Membership(engine.settings().groupOrApplication() + ".queries", EdaListener.Start.LATEST, false);
        List<Listener> listeners = new ArrayList<>();
        for (Handlers.Local local : queries) {
            listeners.add(listener(local.listenerId(), local.selector(), group, query -> answer(local, query)));
        }
        String provider = engine.settings().providerOf(Channels.QUERIES);
        boolean hasHandlers = handlers.all().findAny().isPresent();
        // On a broker there may be no shared roster to show that an application has lost its last handler.
        if (!EngineSettings.isInProcess(provider) && (hasHandlers || !provider.equals(Storage.PROVIDER))) {
            Selector questions = BusListeners.selector(Channels.QUERIES, Directory.WHO_HANDLES, null);
            listeners.add(
                    listener(Directory.WHO_HANDLES, questions, group, question -> whoHandles(question, handlers)));
        }
        registry.register(new Subscriber(Channels.QUERIES, listeners, false));
    }

    /** Null if the question isn't for this application to answer. */
    private @Nullable Reply whoHandles(EventEnvelope question, Handlers handlers) {
        String group = engine.settings().groupOrApplication();
        if (handlers.find(question.payloadAs(Directory.LISTENER, String.class)) != null) {
            return Reply.of(List.of(group));
        }
        return group.equals(question.payload().get(Directory.FORMER_GROUP))
                ? Reply.failed("The handler has been removed")
                : null;
    }

    private Listener listener(
            String id, Selector selector, @Nullable Membership group, Function<EventEnvelope, @Nullable Reply> answer) {
        return BusListeners.triedOnce(id, selector, group, (queries, context) -> {
            EventEnvelope query = queries.get(0);
            try {
                Reply reply = requests.hasExpired(query) ? null : answer.apply(query);
                if (reply != null) {
                    reply.send(
                            query.header(Reply.REPLY_TO).orElseThrow(),
                            requests::sendAtOnce,
                            "The query's results are larger than eda.max-event-size. Ask for fewer.");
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
            results = local.work().apply(query);
        } catch (RuntimeException | Error e) {
            log.warn("The handler of " + query + " failed", KeyScope.redact(e));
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
}
