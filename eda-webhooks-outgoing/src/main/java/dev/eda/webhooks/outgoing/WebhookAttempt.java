package dev.eda.webhooks.outgoing;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the delivery log.
 *
 * @param id rises with time
 * @param webhookId the {@code webhook-id}, which all attempts at one event and endpoint share
 * @param number counts from 1, and again after a resend
 * @param status the reply's HTTP status, or null if there was no reply
 * @param reply the first 1,000 characters of the reply
 * @param error why there was no reply
 * @param resent whether it has been sent again since
 */
public record WebhookAttempt(
        long id,
        String endpointId,
        String webhookId,
        String eventId,
        String eventType,
        int number,
        Instant at,
        Duration duration,
        Outcome outcome,
        @Nullable Integer status,
        @Nullable String reply,
        @Nullable String error,
        boolean resent) {

    public enum Outcome {
        DELIVERED,

        /** It failed, and another attempt was scheduled. */
        FAILED,

        /** It failed, and was the last. */
        GIVEN_UP
    }
}
