package dev.eda.autoconfigure.observe;

import dev.eda.ListenerInterceptor;
import dev.eda.spi.Monitor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;

/** Times each attempt for the monitors, and knows which listener a thread is running. */
final class AttemptTimer implements ListenerInterceptor, Ordered {

    private final Supplier<Monitor> monitor;
    private final ThreadLocal<@Nullable String> running = new ThreadLocal<>();

    AttemptTimer(Supplier<Monitor> monitor) {
        this.monitor = monitor;
    }

    @Nullable
    String runningListener() {
        return running.get();
    }

    @Override
    public void intercept(Invocation invocation) throws Exception {
        String outer = running.get();
        running.set(invocation.context().listenerId());
        long start = System.nanoTime();
        Throwable failure = null;
        try {
            invocation.proceed();
        } catch (Throwable e) {
            failure = e;
            throw e;
        } finally {
            running.set(outer);
            monitor.get().attempted(invocation.envelopes(), invocation.context(), System.nanoTime() - start, failure);
        }
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 2;
    }
}
