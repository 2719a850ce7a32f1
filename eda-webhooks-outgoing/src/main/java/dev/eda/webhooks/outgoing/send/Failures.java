package dev.eda.webhooks.outgoing.send;

import static java.util.Objects.requireNonNullElse;

import dev.eda.EventEnvelope;
import dev.eda.engine.ModuleContext;
import dev.eda.spi.Outgoing;
import dev.eda.webhooks.outgoing.WebhookAttempt;
import dev.eda.webhooks.outgoing.WebhookEndpointDisabled;
import dev.eda.webhooks.outgoing.WebhookGivenUp;
import dev.eda.webhooks.outgoing.endpoint.Directory;
import dev.eda.webhooks.outgoing.endpoint.Endpoint;
import dev.eda.webhooks.outgoing.endpoint.EndpointTable;
import dev.eda.webhooks.outgoing.endpoint.StoredEndpoint;
import dev.eda.webhooks.outgoing.log.DeliveryLog;
import dev.eda.webhooks.outgoing.log.Webhook;
import dev.eda.webhooks.outgoing.web.Reply;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Keeps track of failing endpoints, disables them, and publishes the events that say so. */
public record Failures(
        EndpointTable table,
        Directory directory,
        DeliveryLog deliveryLog,
        WebhookQueue queue,
        ModuleContext engine,
        Duration disableAfter) {
    private static final Log log = LogFactory.getLog(Failures.class);

    /** An endpoint that has just worked isn't marked as failing, or one that fails at random would be written all the time. */
    private static final Duration JUST_WORKED = Duration.ofMinutes(1);

    /** An endpoint that is seldom called mustn't be disabled for two single failures that are days apart. */
    private static final int FAILURES_TO_DISABLE = 10;

    void succeeded(Endpoint endpoint) {
        if (endpoint.stored().failingSince() != null) {
            change(endpoint, row -> row.withState(null, null));
            directory.refresh();
        }
    }

    void failed(Endpoint endpoint, Reply reply, Pacing.Pace pace, boolean lastAttempt) {
        Instant now = engine.workers().clock().now();
        Instant since = endpoint.stored().failingSince();
        if (reply.is(410)) {
            disable(endpoint, "It answered 410 Gone", row -> true);
        } else if (since == null) {
            if (pace.succeededAt().isBefore(now.minus(JUST_WORKED))) {
                change(endpoint, row -> row.withState(requireNonNullElse(row.failingSince(), now), null));
                directory.refresh();
            }
        } else if (!since.plus(disableAfter).isAfter(now)
                && (lastAttempt || pace.failuresInARow() >= FAILURES_TO_DISABLE)) {
            disable(endpoint, "Every request has failed since " + since, row -> since.equals(row.failingSince()));
        }
    }

    private void disable(Endpoint endpoint, String reason, Predicate<StoredEndpoint> stillApplies) {
        if (publishIf(
                new WebhookEndpointDisabled(endpoint.id(), reason),
                endpoint.stored().tenant(),
                () -> change(
                        endpoint, row -> stillApplies.test(row) ? row.withState(row.failingSince(), reason) : row))) {
            log.warn("The webhook endpoint " + endpoint.id() + " is disabled. " + reason + ".");
        }
        directory.refresh();
    }

    /** What a request has shown says nothing of a URL that has been set since. */
    private boolean change(Endpoint endpoint, UnaryOperator<StoredEndpoint> change) {
        return table.change(
                endpoint.id(),
                found -> found.map(row -> row.disabledReason() == null
                                && row.target().hasSameUrl(endpoint.stored().target())
                        ? change.apply(row)
                        : row));
    }

    /** Logs a last attempt, in one commit with its event. */
    void givenUp(DeliveryLog.Entry entry, Webhook webhook, Reply reply) {
        WebhookAttempt attempt = entry.attempt();
        publishIf(
                new WebhookGivenUp(
                        webhook.endpointId(),
                        webhook.id(),
                        webhook.eventId(),
                        webhook.eventType(),
                        attempt.number(),
                        reply.describe()),
                webhook.tenant(),
                () -> {
                    deliveryLog.addInTransaction(entry, webhook);
                    return true;
                });
    }

    private boolean publishIf(Object notice, @Nullable String tenant, BooleanSupplier work) {
        EventEnvelope envelope = engine.pipeline().envelopeOf(notice);
        Outgoing event = engine.pipeline()
                .prepare(
                        tenant == null
                                ? envelope
                                : envelope.toBuilder().tenant(tenant).build());
        AtomicBoolean done = new AtomicBoolean();
        queue.commit(envelope.destination(), () -> {
            done.set(work.getAsBoolean());
            return done.get() ? List.of(event) : List.of();
        });
        return done.get();
    }
}
