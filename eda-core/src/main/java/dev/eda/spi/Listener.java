package dev.eda.spi;

import dev.eda.DeliveryContext;
import dev.eda.EventEnvelope;
import dev.eda.transport.Membership;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;

/**
 * Code that handles events, and the unit of retries, receipts and dead letters.
 *
 * @param id shared only by overloads, which never match the same event
 * @param aliases its former ids
 * @param renamedTypes from each former event type that it knows to the present one
 */
public record Listener(
        String id,
        Set<String> aliases,
        List<Selector> selectors,
        Map<String, String> renamedTypes,
        Options options,
        Handler handler) {

    /** Whether this is or was its id. */
    public boolean isNamed(String name) {
        return id.equals(name) || aliases.contains(name);
    }

    public boolean isTransactional() {
        return options.transaction() != null;
    }

    /**
     * How events are delivered; null stands for what is configured.
     *
     * @param membership null for the application's group
     * @param batch whether the handler takes several events at once
     * @param transaction what the engine opens around the handler, if anything
     */
    public record Options(
            @Nullable Membership membership,
            boolean ordered,
            boolean batch,
            @Nullable Integer retries,
            @Nullable Duration retryDelay,
            @Nullable Transaction transaction,
            FlowControl flow) {

        public static final Options DEFAULTS = new Options(null, true, false, null, null, null);

        public Options(
                @Nullable Membership membership,
                boolean ordered,
                boolean batch,
                @Nullable Integer retries,
                @Nullable Duration retryDelay,
                @Nullable Transaction transaction) {
            this(membership, ordered, batch, retries, retryDelay, transaction, FlowControl.DEFAULTS);
        }

        public Options with(FlowControl other) {
            return new Options(membership, ordered, batch, retries, retryDelay, transaction, other);
        }
    }

    public record Transaction(PlatformTransactionManager manager, TransactionDefinition definition) {}

    @FunctionalInterface
    public interface Handler {

        /** Returns once the events are handled. There is exactly one, unless the listener takes batches. */
        void handle(List<EventEnvelope> events, DeliveryContext context) throws Exception;

        /** The class as which it reads payloads, or {@code Object} if that isn't known. */
        default Class<?> payloadClass() {
            return Object.class;
        }

        /** The same for several events outside a transaction, with the time at which the one at each index arrived. */
        default void handle(List<EventEnvelope> events, DeliveryContext context, IntFunction<Instant> arrivals)
                throws Exception {
            handle(events, context);
        }

        default @Nullable TenantLimits tenantLimits() {
            return null;
        }
    }
}
