package dev.eda.webhooks.outgoing;

import dev.eda.EdaEvent;
import dev.eda.EventKey;

/** Says that EDA has disabled an endpoint, because it answered 410 or kept failing. It belongs to the endpoint's tenant. */
@EdaEvent(type = "eda.webhook.endpoint-disabled", destination = "eda-webhook-notices")
public record WebhookEndpointDisabled(@EventKey String endpointId, String reason) {}
