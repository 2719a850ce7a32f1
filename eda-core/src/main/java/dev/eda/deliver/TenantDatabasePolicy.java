package dev.eda.deliver;

import dev.eda.spi.Listener;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Defers the events of a tenant whose own database is down, so that they don't take slots only to wait for a connection. */
public record TenantDatabasePolicy(Predicate<String> isReachable) implements DeliveryPolicy {

    @Override
    public Outcome deliver(Listener listener, @Nullable String tenant, Attempt attempt, Supplier<Outcome> next) {
        return blockedUntil(listener.id(), tenant).isPresent() ? Outcome.BLOCKED : next.get();
    }

    @Override
    public Optional<Instant> blockedUntil(String listenerId, @Nullable String tenant) {
        return tenant == null || isReachable.test(tenant) ? Optional.empty() : Optional.of(Instant.MAX);
    }
}
