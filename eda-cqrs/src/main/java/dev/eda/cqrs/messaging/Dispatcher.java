package dev.eda.cqrs.messaging;

import static java.util.Objects.requireNonNull;

import dev.eda.EventEnvelope;
import dev.eda.codec.EventClass;
import dev.eda.cqrs.CommandRejectedException;
import dev.eda.deliver.DecodedEvent;
import dev.eda.deliver.Outcome;
import dev.eda.engine.ModuleContext;
import dev.eda.spi.Listener;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;

/** What sending a command and asking a query have in common. Thread-safe. */
public record Dispatcher(
        ModuleContext engine,
        Supplier<Handlers> handlers,
        Interceptors interceptors,
        Requests requests,
        Directory directory,
        Duration timeout) {

    /** Runs the interceptors, and hands on the envelope with the headers that they have set. */
    <R> R send(
            String channel,
            Object message,
            Map<String, String> own,
            Function<EventEnvelope, R> ifLocal,
            Function<EventEnvelope, R> ifRemote) {
        EventClass type = EventClass.of(message.getClass());
        Assert.isTrue(
                type != null && type.destination().equals(channel),
                () -> message.getClass().getName() + " has no " + Handlers.annotationOf(channel));
        // Its handler reads it as this class, in whichever application that is.
        engine.payloads().expectReader(message.getClass());
        Map<String, String> headers = new LinkedHashMap<>(own);
        return interceptors.aroundSending(channel, message, headers, () -> {
            EventEnvelope envelope = engine.pipeline().envelopeOf(message);
            return (local(envelope) != null ? ifLocal : ifRemote)
                    .apply(headers.isEmpty() ? envelope : envelope.withHeaders(headers));
        });
    }

    /** Returns the groups that have the message's handler, or throws if none has. */
    Set<String> requireHandler(EventEnvelope message, Duration wait) {
        return local(message) != null
                ? Set.of(engine.settings().groupOrApplication())
                : directory.requireHandler(message, wait);
    }

    private Handlers.@Nullable Local local(EventEnvelope message) {
        return handlers.get().find(Handlers.listenerId(message.destination(), message.eventType()));
    }

    /**
     * Calls a handler of this application's. That is done as a delivery, so that it is traced, timed and shown as it
     * would be on the bus, where a rejection doesn't count as a failure.
     */
    List<?> call(EventEnvelope message) {
        Handlers.Local local = requireNonNull(local(message));
        Assert.state(
                !engine.tenants().isDeclared()
                        || Objects.equals(message.tenant(), engine.tenants().entered())
                        || !TransactionSynchronizationManager.isSynchronizationActive(),
                "A command or a query for another tenant can't run in the caller's transaction");
        DecodedEvent decoded =
                engine.reader().read(message, message.eventType(), message.timestamp(), message.timestamp());
        AtomicReference<List<?>> results = new AtomicReference<>(List.of());
        AtomicReference<@Nullable Throwable> rejection = new AtomicReference<>();
        Listener.Handler handler = (envelopes, context) -> {
            try {
                results.set(local.work().apply(envelopes.get(0)));
            } catch (CommandRejectedException e) {
                rejection.set(e);
            }
        };
        Listener listener =
                new Listener(local.listenerId(), Set.of(), List.of(), Map.of(), Listener.Options.DEFAULTS, handler);
        List<DecodedEvent> messages = List.of(decoded.readable());
        engine.monitor().published(message);
        Outcome outcome = engine.delivery().attempt(listener, messages);
        Throwable failure = outcome instanceof Outcome.Failed failed ? failed.cause() : rejection.get();
        if (failure != null) {
            ReflectionUtils.rethrowRuntimeException(failure);
        }
        return requireNonNull(results.get());
    }
}
