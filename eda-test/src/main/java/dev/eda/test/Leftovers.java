package dev.eda.test;

import static java.util.Objects.requireNonNullElse;

import dev.eda.EventEnvelope;
import dev.eda.ListenerInterceptor;
import dev.eda.spi.Timers;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;

/** Swallows the retries and delayed events that a finished test left behind, on whichever provider they wait. */
final class Leftovers implements ListenerInterceptor, Ordered {

    private volatile boolean dropping;
    private @Nullable List<Timers.Waiting> kept;

    synchronized void keepOnce(Supplier<List<Timers.Waiting>> cronTimers) {
        if (kept == null) {
            kept = cronTimers.get();
        }
    }

    synchronized List<Timers.Waiting> kept() {
        return requireNonNullElse(kept, List.of());
    }

    void dropDuring(Runnable action) {
        dropping = true;
        try {
            action.run();
        } finally {
            dropping = false;
        }
    }

    @Override
    public void intercept(Invocation invocation) throws Exception {
        if (!dropping) {
            invocation.proceed();
        }
    }

    @Override
    public boolean canShareCommit(EventEnvelope first, EventEnvelope other) {
        return true;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
