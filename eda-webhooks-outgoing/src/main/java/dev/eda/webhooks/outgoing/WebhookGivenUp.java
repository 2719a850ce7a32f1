package dev.eda.webhooks.outgoing;

import dev.eda.EdaEvent;
import dev.eda.EventKey;

/** Says that the last attempt at a webhook has failed. It belongs to the endpoint's tenant. */
@EdaEvent(type = "eda.webhook.given-up", destination = "eda-webhook-notices")
public record WebhookGivenUp(
        @EventKey String endpointId, String webhookId, String eventId, String eventType, int attempts, String reason) {}
