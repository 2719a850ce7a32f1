package dev.eda.actuator.observe;

import dev.eda.EventEnvelope;
import dev.eda.ListenerInterceptor;
import dev.eda.engine.Engine;
import dev.eda.workers.Stopwatch;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;

/** Times each attempt for the monitors, and knows which listener a thread is running. */
final class AttemptTimer implements ListenerInterceptor, Ordered {

    private final Engine engine;
    private final ThreadLocal<@Nullable String> running = new ThreadLocal<>();

    AttemptTimer(Engine engine) {
        this.engine = engine;
    }

    @Nullable
    String runningListener() {
        return running.get();
    }

    @Override
    public void intercept(Invocation invocation) throws Exception {
        String outer = running.get();
        running.set(invocation.context().listenerId());
        Stopwatch time = engine.workers().stopwatch();
        Throwable failure = null;
        try {
            invocation.proceed();
        } catch (Throwable e) {
            failure = e;
            throw e;
        } finally {
            running.set(outer);
            // The events of a shared commit that fails run again one by one, and only that tells which is at fault.
            if (failure == null || !isSharedCommit(invocation)) {
                engine.monitor()
                        .attempted(
                                invocation.envelopes(),
                                invocation.context(),
                                time.elapsed().toNanos(),
                                failure);
            }
        }
    }

    private boolean isSharedCommit(Invocation invocation) {
        String id = invocation.context().listenerId();
        return invocation.envelopes().size() > 1
                && engine.listeners().listeners().stream()
                        .anyMatch(listener -> listener.id().equals(id)
                                && listener.options().flow().sharesCommit());
    }

    @Override
    public boolean canShareCommit(EventEnvelope first, EventEnvelope other) {
        return true;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 2;
    }
}
