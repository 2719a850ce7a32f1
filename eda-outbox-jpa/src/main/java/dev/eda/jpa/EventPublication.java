package dev.eda.jpa;

import dev.eda.DeadLetters;
import dev.eda.EdaEvent;
import dev.eda.EventEnvelope;
import org.jspecify.annotations.Nullable;

/**
 * An event that one durable listener hasn't completed.
 *
 * @param id for {@link EventPublicationRegistry#resubmit}; a dead letter has the same id in {@link DeadLetters}
 * @param envelope the stored event; its type is the event's class name, or its {@link EdaEvent} type
 * @param attempts how many have failed
 * @param lastError the class and message of the last exception, if there was an attempt
 * @param dead whether its retries are used up, so that it runs again only if it is resubmitted
 */
public record EventPublication(
        String id,
        String listenerId,
        EventEnvelope envelope,
        int attempts,
        @Nullable String lastError,
        boolean dead) {}
