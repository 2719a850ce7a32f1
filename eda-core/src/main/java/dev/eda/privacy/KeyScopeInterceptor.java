package dev.eda.privacy;

import dev.eda.EventEnvelope;
import dev.eda.KeyUnavailableException;
import dev.eda.ListenerInterceptor;
import dev.eda.Redaction;
import java.util.List;
import java.util.stream.Stream;

/** Gives each attempt a {@link KeyScope}, and notes what its failure quotes. */
public record KeyScopeInterceptor(Encryption encryption) implements ListenerInterceptor {

    /** The outer one covers what the others read and throw. The inner one has a failure noted before they see it. */
    public List<ListenerInterceptor> around(List<ListenerInterceptor> others) {
        if (!encryption.isConfigured()) {
            return others;
        }
        return others.isEmpty()
                ? List.of(this)
                : Stream.of(List.<ListenerInterceptor>of(this), others, List.<ListenerInterceptor>of(this))
                        .flatMap(List::stream)
                        .toList();
    }

    @Override
    public void intercept(Invocation invocation) throws Exception {
        KeyScope scope = KeyScope.open();
        try {
            invocation.proceed();
        } catch (Throwable failure) {
            Redaction.note(
                    failure,
                    encryption.textsOf(
                            failure instanceof KeyUnavailableException ? List.of() : invocation.envelopes()));
            throw failure;
        } finally {
            scope.close();
        }
    }

    @Override
    public boolean canShareCommit(EventEnvelope first, EventEnvelope other) {
        return true;
    }
}
