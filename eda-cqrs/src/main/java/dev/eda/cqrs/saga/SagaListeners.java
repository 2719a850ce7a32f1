package dev.eda.cqrs.saga;

import dev.eda.EventEnvelope;
import dev.eda.cqrs.CommandRejected;
import dev.eda.cqrs.channel.Channels;
import dev.eda.cqrs.messaging.BusListeners;
import dev.eda.cqrs.messaging.Commands;
import dev.eda.cqrs.model.Handler;
import dev.eda.cqrs.model.SagaModel;
import dev.eda.cqrs.store.Events;
import dev.eda.engine.ModuleContext;
import dev.eda.listener.ListenerRegistry;
import dev.eda.spi.Listener;
import dev.eda.spi.Selector;
import dev.eda.spi.Subscriber;
import dev.eda.spi.Timers;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.json.JsonMapper;

/** Puts sagas on the bus, as transactional listeners: order, retries, receipts and timers are the engine's. */
public record SagaListeners(ModuleContext engine, Commands commands) implements Sagas.Outbox {

    /** Returns the running sagas of that type. */
    public Sagas register(SagaModel model, Events events, JsonMapper mapper, ListenerRegistry registry) {
        String group = engine.settings().groupOrApplication();
        Sagas sagas = new Sagas(
                model,
                group,
                events::stores,
                events::qualify,
                mapper,
                engine.payloads().encryption(),
                this,
                this::now);
        model.events().forEach(event -> engine.payloads().expectReader(event.javaClass()));
        List<Selector> selectors = List.of(
                BusListeners.selector(Set.of(), model.events()),
                BusListeners.selector(Channels.DEADLINES, Sagas.DEADLINE, sagas::owns),
                BusListeners.selector(CommandRejected.DESTINATION, CommandRejected.TYPE, sagas::owns));
        Listener listener = BusListeners.transactional(
                "saga:" + model.type(),
                selectors,
                Handler.renamedTypes(model.events()),
                events.sharedStores(),
                event -> handle(sagas, event));
        registry.register(new Subscriber(listener.id(), List.of(listener), true));
        return sagas;
    }

    private void handle(Sagas sagas, EventEnvelope event) {
        switch (event.eventType()) {
            case Sagas.DEADLINE -> sagas.onDeadline(event);
            case CommandRejected.TYPE -> {
                CommandRejected rejection = rejectionIn(event);
                sagas.onRejection(commandIn(event, rejection), rejection);
            }
            default -> sagas.onEvent(event);
        }
    }

    /** Reads it field by field, since the application's Jackson settings may expect other names. */
    private static CommandRejected rejectionIn(EventEnvelope event) {
        Map<String, Object> command = new LinkedHashMap<>();
        ((Map<?, ?>) event.payload().getOrDefault("command", Map.of()))
                .forEach((name, value) -> command.put(name.toString(), value));
        return new CommandRejected(
                event.payloadAs("type", String.class),
                event.payloadAs("version", Integer.class),
                event.payloadAs("id", String.class),
                event.payloadAs("reason", String.class),
                command);
    }

    private EventEnvelope commandIn(EventEnvelope event, CommandRejected rejection) {
        EventEnvelope sent = engine.pipeline()
                .envelopeOf(EventEnvelope.builder(Channels.COMMANDS, rejection.type())
                        .eventId(rejection.id())
                        .version(rejection.version())
                        .key(event.key())
                        .headers(event.headers())
                        .payload(rejection.command())
                        .build());
        return engine.reader()
                .read(sent, sent.eventType(), event.timestamp(), event.timestamp())
                .envelope();
    }

    @Override
    public void send(Object command, Map<String, String> headers) {
        commands.sendLater(command, headers);
    }

    @Override
    public void schedule(String timer, Instant at, EventEnvelope deadline) {
        engine.scheduler().schedule(timer, at, deadline);
    }

    @Override
    public void cancel(String timer) {
        engine.scheduler().cancel(timer);
    }

    /** The time by which the deadlines fall due. */
    private Instant now() {
        return engine.pipeline()
                .targetOf(Channels.DEADLINES)
                .timers()
                .map(Timers::now)
                .orElseGet(engine.workers().clock()::now);
    }
}
