package dev.eda.actuator.observe;

import dev.eda.EventEnvelope;
import dev.eda.ListenerInterceptor;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;
import org.springframework.core.Ordered;

/** Puts the event and the listener in the MDC during a delivery, and restores the former values afterwards. */
final class LoggingContext implements ListenerInterceptor, Ordered {

    private static final List<String> KEYS = List.of("eda.eventId", "eda.eventType", "eda.listener");

    @Override
    public void intercept(Invocation invocation) throws Exception {
        // On memory, a delivery may run inside another.
        @Nullable String[] outer = {MDC.get(KEYS.get(0)), MDC.get(KEYS.get(1)), MDC.get(KEYS.get(2))};
        set(
                invocation.envelope().eventId(),
                invocation.envelope().eventType(),
                invocation.context().listenerId());
        try {
            invocation.proceed();
        } finally {
            set(outer);
        }
    }

    @Override
    public boolean canShareCommit(EventEnvelope first, EventEnvelope other) {
        return true;
    }

    private static void set(@Nullable String... values) {
        for (int i = 0; i < values.length; i++) {
            if (values[i] == null) {
                MDC.remove(KEYS.get(i));
            } else {
                MDC.put(KEYS.get(i), values[i]);
            }
        }
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
