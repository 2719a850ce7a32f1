package dev.eda.deliver;

import dev.eda.spi.Listener;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stands before a listener, and decides whether an attempt is made now. Thread-safe. */
public interface DeliveryPolicy {

    DeliveryPolicy NONE = new DeliveryPolicy() {
        @Override
        public Outcome deliver(Listener listener, @Nullable String tenant, Attempt attempt, Supplier<Outcome> next) {
            return next.get();
        }

        @Override
        public Optional<Instant> blockedUntil(String listenerId, @Nullable String tenant) {
            return Optional.empty();
        }
    };

    /** Either calls {@code next} and returns its outcome, or defers the event. */
    Outcome deliver(Listener listener, @Nullable String tenant, Attempt attempt, Supplier<Outcome> next);

    /**
     * Present while this tenant's events for the listener are deferred, so that they aren't fetched from the store only to be put back.
     * From the time that it gives, one of them is let through; {@link Instant#MAX} means never.
     */
    Optional<Instant> blockedUntil(String listenerId, @Nullable String tenant);

    /** The same while all the listener's events are deferred, whatever their tenant. */
    default Optional<Instant> blockedUntil(String listenerId) {
        return blockedUntil(listenerId, null);
    }

    /** This policy, with the other one between it and the listener. */
    default DeliveryPolicy around(DeliveryPolicy inner) {
        DeliveryPolicy outer = this;
        return new DeliveryPolicy() {
            @Override
            public Outcome deliver(
                    Listener listener, @Nullable String tenant, Attempt attempt, Supplier<Outcome> next) {
                return outer.deliver(listener, tenant, attempt, () -> inner.deliver(listener, tenant, attempt, next));
            }

            @Override
            public Optional<Instant> blockedUntil(String listenerId, @Nullable String tenant) {
                return Stream.of(outer, inner)
                        .flatMap(policy -> policy.blockedUntil(listenerId, tenant).stream())
                        .max(Comparator.naturalOrder());
            }
        };
    }
}
