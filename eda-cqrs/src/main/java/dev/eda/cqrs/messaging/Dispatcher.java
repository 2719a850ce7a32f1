package dev.eda.cqrs.messaging;

import static java.util.Objects.requireNonNull;

import dev.eda.EventEnvelope;
import dev.eda.codec.EventClass;
import dev.eda.cqrs.CommandRejectedException;
import dev.eda.cqrs.CqrsInterceptor;
import dev.eda.deliver.DecodedEvent;
import dev.eda.deliver.Delivery;
import dev.eda.deliver.Outcome;
import dev.eda.engine.Engine;
import dev.eda.spi.Channels;
import dev.eda.spi.EngineClock;
import dev.eda.spi.Listener;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;

/** What sending a command and asking a query have in common. Thread-safe. */
public final class Dispatcher {

    private final Engine engine;
    private final Supplier<Handlers> handlers;
    private final Delivery delivery;
    private final Directory directory;
    final Interceptors interceptors;
    final Requests requests;
    final Duration timeout;

    public Dispatcher(
            Engine engine,
            Supplier<Handlers> handlers,
            Interceptors interceptors,
            Requests requests,
            EngineClock clock,
            Duration timeout) {
        this.engine = engine;
        this.handlers = handlers;
        this.delivery = engine.delivery();
        this.directory = new Directory(engine, requests, clock);
        this.interceptors = interceptors;
        this.requests = requests;
        this.timeout = timeout;
    }

    /** Runs the interceptors, and hands on the envelope with the headers that they have set. */
    <R> R send(String channel, Object message, Map<String, String> own, Function<EventEnvelope, R> onward) {
        EventClass type = EventClass.of(message.getClass());
        Assert.isTrue(
                type != null && type.destination().equals(channel),
                () -> message.getClass().getName() + " has no " + Handlers.annotationOf(channel));
        // Its handler has the same class, in whichever application that is.
        engine.payloads().expectReader(message.getClass());
        Map<String, String> headers = new LinkedHashMap<>(own);
        Interceptors.Hook<R> hook =
                channel.equals(Channels.COMMANDS) ? CqrsInterceptor::sendCommand : CqrsInterceptor::sendQuery;
        return interceptors.around(hook, message, headers, () -> {
            EventEnvelope envelope = engine.pipeline().envelopeOf(message);
            return onward.apply(headers.isEmpty() ? envelope : envelope.withHeaders(headers));
        });
    }

    boolean isLocal(EventEnvelope message) {
        return local(message) != null;
    }

    void requireHandler(EventEnvelope message, Duration wait) {
        if (!isLocal(message)) {
            directory.requireHandler(message, wait);
        }
    }

    /** The command, with the groups that have its handler now. They answer for it even if they lose the handler. */
    EventEnvelope addressed(EventEnvelope command, Duration wait) {
        Set<String> groups = isLocal(command)
                ? Set.of(engine.settings().groupOrApplication())
                : directory.requireHandler(command, wait);
        return RemovedHandlers.addressedTo(groups, command);
    }

    void publish(EventEnvelope command) {
        engine.pipeline().publish(addressed(command, timeout));
    }

    private Handlers.@Nullable Local local(EventEnvelope message) {
        return handlers.get().find(Handlers.listenerId(message.destination(), message.eventType()));
    }

    /** As a delivery, so that it is traced, timed and shown as it would be on the bus. A rejection is no failure there. */
    List<?> call(EventEnvelope message) {
        Handlers.Local local = requireNonNull(local(message));
        DecodedEvent arrival = engine.reader()
                .read(message, message.eventType(), message.timestamp(), message.timestamp())
                .readable();
        AtomicReference<List<?>> results = new AtomicReference<>(List.of());
        AtomicReference<@Nullable Throwable> rejection = new AtomicReference<>();
        Listener listener = new Listener(
                local.listenerId(), Set.of(), List.of(), Map.of(), Listener.Options.DEFAULTS, (envelopes, context) -> {
                    try {
                        results.set(interceptors.handle(local, envelopes.get(0)));
                    } catch (CommandRejectedException e) {
                        rejection.set(e);
                    }
                });
        engine.monitor().published(message);
        Throwable failure = delivery.attempt(listener, List.of(arrival)) instanceof Outcome.Failed failed
                ? failed.cause()
                : rejection.get();
        if (failure != null) {
            ReflectionUtils.rethrowRuntimeException(failure);
        }
        return requireNonNull(results.get());
    }
}
