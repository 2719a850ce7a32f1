package dev.eda.cqrs.messaging;

import dev.eda.EventEnvelope;
import dev.eda.ListenerInterceptor;
import dev.eda.cqrs.CommandRejectedException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.util.StringUtils;

/**
 * Gives a rejected command a second transaction. The first rolls back whatever its handler has written; in the second
 * the engine writes the receipt again, and the listener only reports the rejection.
 */
public final class Rejections implements ListenerInterceptor, Ordered {

    /** Thrown only by the commands' own listeners. */
    static final class Rejected extends RuntimeException {
        Rejected(CommandRejectedException cause) {
            // The reason is never empty, or the application's Jackson settings could leave it out of a reply.
            super(
                    StringUtils.hasLength(cause.getMessage()) ? cause.getMessage() : "No reason was given",
                    null,
                    false,
                    false);
        }
    }

    private final ThreadLocal<@Nullable String> reporting = new ThreadLocal<>();

    @Override
    public void intercept(Invocation invocation) throws Exception {
        try {
            invocation.proceed();
        } catch (Rejected e) {
            reporting.set(e.getMessage());
            try {
                invocation.proceed();
            } finally {
                reporting.remove();
            }
        }
    }

    @Override
    public boolean canShareCommit(EventEnvelope first, EventEnvelope other) {
        return true;
    }

    /** The reason, in the second transaction. */
    @Nullable
    String toReport() {
        return reporting.get();
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }
}
