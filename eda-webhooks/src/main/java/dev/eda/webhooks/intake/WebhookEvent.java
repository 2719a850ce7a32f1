package dev.eda.webhooks.intake;

import dev.eda.EventEnvelope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One event of a delivery.
 *
 * @param receipts what to remember it by; none if it can't be told from a repeat
 */
record WebhookEvent(EventEnvelope envelope, @Nullable String idempotencyKey, List<String> receipts) {}
