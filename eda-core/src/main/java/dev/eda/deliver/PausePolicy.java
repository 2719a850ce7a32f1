package dev.eda.deliver;

import dev.eda.spi.Listener;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Defers the events of the listeners that an operator has paused. */
public final class PausePolicy implements DeliveryPolicy {

    private final Runnable onChange;
    private volatile Set<String> paused = Set.of();

    public PausePolicy(Runnable onChange) {
        this.onChange = onChange;
    }

    /** Pauses these listeners, and resumes all others. */
    public void pauseOnly(Set<String> listenerIds) {
        if (!listenerIds.equals(paused)) {
            paused = listenerIds;
            onChange.run();
        }
    }

    @Override
    public Outcome deliver(Listener listener, @Nullable String tenant, Attempt attempt, Supplier<Outcome> next) {
        return paused.contains(listener.id()) ? Outcome.BLOCKED : next.get();
    }

    @Override
    public Optional<Instant> blockedUntil(String listenerId, @Nullable String tenant) {
        return paused.contains(listenerId) ? Optional.of(Instant.MAX) : Optional.empty();
    }
}
