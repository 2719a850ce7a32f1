package dev.eda.cqrs.messaging;

import dev.eda.EventEnvelope;
import dev.eda.cqrs.CqrsInterceptor;
import dev.eda.spi.Channels;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Runs the application's {@link CqrsInterceptor}s. They are looked up late, since they may need a gateway themselves. */
public record Interceptors(Supplier<List<CqrsInterceptor>> all) {

    /** One of the interceptor's methods. */
    @FunctionalInterface
    interface Hook<R> {
        R around(CqrsInterceptor interceptor, Object message, Map<String, String> headers, Supplier<R> proceed);
    }

    <R> R around(Hook<R> hook, Object message, Map<String, String> headers, Supplier<R> work) {
        return from(0, hook, message, headers, work);
    }

    /** Runs a handler. */
    List<?> handle(Handlers.Local local, EventEnvelope message) {
        if (all.get().isEmpty()) {
            return local.work().on(message);
        }
        Hook<List<?>> hook = message.destination().equals(Channels.COMMANDS)
                ? CqrsInterceptor::handleCommand
                : CqrsInterceptor::handleQuery;
        return around(
                hook,
                local.handler().read(message),
                message.headers(),
                () -> local.work().on(message));
    }

    private <R> R from(int index, Hook<R> hook, Object message, Map<String, String> headers, Supplier<R> work) {
        return index == all.get().size()
                ? work.get()
                : hook.around(
                        all.get().get(index), message, headers, () -> from(index + 1, hook, message, headers, work));
    }
}
