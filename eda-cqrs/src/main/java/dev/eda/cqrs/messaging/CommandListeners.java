package dev.eda.cqrs.messaging;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializer;
import dev.eda.Redaction;
import dev.eda.cqrs.CommandRejected;
import dev.eda.cqrs.CommandRejectedException;
import dev.eda.cqrs.StoredEvent;
import dev.eda.cqrs.channel.Channels;
import dev.eda.cqrs.store.Events;
import dev.eda.engine.ModuleContext;
import dev.eda.listener.ListenerRegistry;
import dev.eda.spi.Listener;
import dev.eda.spi.Subscriber;
import dev.eda.store.Storage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Takes commands from the bus. They are transactional listeners, so order, retries and receipts are the engine's. */
public record CommandListeners(ModuleContext engine, Events events, Rejections rejections, EventSerializer serializer) {

    private static final Log log = LogFactory.getLog(CommandListeners.class);

    /** They are one subscriber, so that a key's commands keep their order whatever their types. */
    public void register(Handlers handlers, ListenerRegistry registry) {
        List<Listener> listeners =
                handlers.on(Channels.COMMANDS).stream().map(this::listener).toList();
        if (!listeners.isEmpty()) {
            registry.register(new Subscriber(Channels.COMMANDS, listeners, true));
        }
    }

    private Listener listener(Handlers.Local local) {
        refuseRivals(local);
        engine.payloads().expectReader(local.type().javaClass());
        return BusListeners.transactional(
                local.listenerId(),
                List.of(local.selector()),
                Map.of(),
                events.sharedStores(),
                command -> handle(local, command));
    }

    private void refuseRivals(Handlers.Local local) {
        Storage storage = engine.storage();
        if (storage != null && engine.settings().consumersEnabled()) {
            storage.groupsWith(local.listenerId()).forEach((group, running) -> {
                if (running && !group.equals(engine.settings().group())) {
                    local.handler().refuseRival(local.type().type(), "one in the running application '" + group + "'");
                }
            });
        }
    }

    private void handle(Handlers.Local local, EventEnvelope command) {
        Optional<String> replyTo = command.header(Reply.REPLY_TO);
        String rejection = rejections.toReport();
        if (rejection != null) {
            String reason =
                    Redaction.of(rejection, engine.payloads().encryption().textsOf(List.of(command)));
            engine.pipeline()
                    .publish(replyTo.map(new Reply(List.of(), reason, null)::to)
                            .orElseGet(() -> rejected(command, reason)));
            return;
        }
        List<?> stored;
        try {
            stored = local.work().apply(command);
        } catch (CommandRejectedException e) {
            throw new Rejections.Rejected(e);
        }
        replyTo.ifPresent(key -> reply(key, stored));
    }

    private void reply(String key, List<?> stored) {
        List<String> results = stored.stream()
                .map(event -> Reply.encode((StoredEvent) event, serializer))
                .toList();
        Reply.of(results)
                .send(
                        key,
                        engine.pipeline()::publish,
                        "The command has been applied, but its events are too large for a reply");
    }

    /** It keeps the command's key, and the headers by which a saga knows it for its own. */
    private static EventEnvelope rejected(EventEnvelope command, String reason) {
        log.info("Nobody is waiting for " + command + ", which was rejected");
        Map<String, String> headers = new HashMap<>(command.headers());
        headers.keySet().removeIf(name -> !name.startsWith("x-saga"));
        return EventEnvelope.builder(CommandRejected.DESTINATION, CommandRejected.TYPE)
                .key(command.key())
                .headers(headers)
                .payload(Map.of(
                        "type",
                        command.eventType(),
                        "version",
                        command.version(),
                        "id",
                        command.eventId(),
                        "reason",
                        reason,
                        "command",
                        command.payload()))
                .build();
    }
}
