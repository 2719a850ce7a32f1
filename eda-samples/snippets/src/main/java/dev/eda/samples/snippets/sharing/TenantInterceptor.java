package dev.eda.samples.snippets.sharing;

import dev.eda.EventEnvelope;
import dev.eda.ListenerInterceptor;
import org.slf4j.MDC;
import org.springframework.stereotype.Component;

/** Names each event's tenant in the log. */
@Component
class TenantInterceptor implements ListenerInterceptor {

    @Override
    public void intercept(Invocation invocation) throws Exception {
        MDC.put("tenant", invocation.envelope().header("tenant").orElse("none"));
        try {
            invocation.proceed();
        } finally {
            MDC.remove("tenant");
        }
    }

    @Override
    public boolean canShareCommit(EventEnvelope first, EventEnvelope other) {
        return first.header("tenant").equals(other.header("tenant"));
    }
}
