package dev.eda.webhooks.outgoing;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * The deliveries of the calling thread's tenant, or those without a tenant if it has none. What these methods send is
 * stored at once, outside your transaction. An id that this tenant doesn't have throws {@link
 * IllegalArgumentException}, and so does sending to a disabled endpoint anything but a test. Thread-safe.
 */
public interface WebhookDeliveries {
    /** The type of what {@link #sendTest} sends. */
    String TEST_TYPE = "webhook.test";

    /**
     * Which attempts to list.
     *
     * @param endpointId null for all endpoints
     * @param beforeId only attempts with a lower id
     * @param limit from 1 to 500
     */
    record Query(@Nullable String endpointId, boolean failuresOnly, long beforeId, int limit) {
        public Query {
            Assert.isTrue(limit >= 1 && limit <= 500, "The limit must be from 1 to 500");
        }

        /** The newest 50. */
        public static Query all() {
            return new Query(null, false, Long.MAX_VALUE, 50);
        }

        public Query endpoint(String id) {
            return new Query(id, failuresOnly, beforeId, limit);
        }

        public Query failures() {
            return new Query(endpointId, true, beforeId, limit);
        }

        /** The page that follows the one which ended with this attempt. */
        public Query before(long attemptId) {
            return new Query(endpointId, failuresOnly, attemptId, limit);
        }

        public Query limit(int max) {
            return new Query(endpointId, failuresOnly, beforeId, max);
        }
    }

    /** The deliveries of this tenant, whichever the thread has. */
    WebhookDeliveries forTenant(String tenant);

    /** Newest first. */
    List<WebhookAttempt> list(Query query);

    /** Sends this attempt's webhook again, with the same id and body. If it waits for a retry, that is made now. */
    void resend(long attemptId);

    /** Does that for each webhook that has failed since then and hasn't been delivered or resent, and returns their number. */
    long resendFailures(String endpointId, Instant since);

    /** Sends an event of the type {@value #TEST_TYPE} with one attempt, and returns its {@code webhook-id}. */
    String sendTest(String endpointId);

    /**
     * Sends the endpoint the events of a past period that the provider still has, and returns their number. It reads
     * through all of those, which can take long.
     *
     * @throws IllegalStateException if the provider keeps no past events
     */
    long sendPast(String endpointId, Instant from, Instant until);
}
