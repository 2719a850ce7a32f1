package dev.eda.test;

import dev.eda.EventEnvelope;
import dev.eda.ListenerInterceptor;
import org.springframework.core.Ordered;

/** Swallows the retries and delayed events that a finished test left behind, on whichever provider they wait. */
final class Leftovers implements ListenerInterceptor, Ordered {

    private volatile boolean dropping;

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
