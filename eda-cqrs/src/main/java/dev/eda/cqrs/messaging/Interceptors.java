package dev.eda.cqrs.messaging;

import dev.eda.EventEnvelope;
import dev.eda.cqrs.CqrsInterceptor;
import dev.eda.cqrs.channel.Channels;
import dev.eda.cqrs.model.Handler;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.util.function.SingletonSupplier;

/** Runs the application's {@link CqrsInterceptor}s. They are looked up late, since they may need a gateway themselves. */
public final class Interceptors {

    /** One of the interceptor's methods. */
    @FunctionalInterface
    private interface Hook<R> {
        R around(CqrsInterceptor interceptor, Object message, Map<String, String> headers, Supplier<R> proceed);
    }

    private final SingletonSupplier<List<CqrsInterceptor>> all;

    Interceptors(ObjectProvider<CqrsInterceptor> beans) {
        this.all = SingletonSupplier.of(() -> beans.orderedStream().toList());
    }

    <R> R aroundSending(String channel, Object message, Map<String, String> headers, Supplier<R> send) {
        Hook<R> hook = channel.equals(Channels.COMMANDS) ? CqrsInterceptor::sendCommand : CqrsInterceptor::sendQuery;
        return from(0, hook, message, headers, send);
    }

    <R> R aroundHandling(Handler handler, EventEnvelope message, Supplier<R> handle) {
        Hook<R> hook = message.destination().equals(Channels.COMMANDS)
                ? CqrsInterceptor::handleCommand
                : CqrsInterceptor::handleQuery;
        return all.obtain().isEmpty() ? handle.get() : from(0, hook, handler.read(message), message.headers(), handle);
    }

    private <R> R from(int index, Hook<R> hook, Object message, Map<String, String> headers, Supplier<R> work) {
        if (index == all.obtain().size()) {
            return work.get();
        }
        return hook.around(
                all.obtain().get(index), message, headers, () -> from(index + 1, hook, message, headers, work));
    }
}
