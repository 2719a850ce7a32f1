package dev.eda.webhooks.outgoing;

import dev.eda.EventEnvelope;
import org.jspecify.annotations.Nullable;

/** A bean that gives events their public form. It runs in the event's tenant, and may be called more than once for an event. */
@FunctionalInterface
public interface WebhookMapper {
    /**
     * Returns what to send as {@code data}: an object, a map, or the envelope itself for its own payload. Null sends
     * nothing. Components with {@code @PersonalData} stay behind here too, so copy those that should leave to others.
     */
    @Nullable
    Object map(EventEnvelope event);
}
