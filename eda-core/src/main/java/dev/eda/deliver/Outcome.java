package dev.eda.deliver;

import java.time.Instant;

/** How one attempt at a listener has ended. */
public sealed interface Outcome {

    Outcome HANDLED = new Handled();
    Outcome SKIPPED = new Skipped();

    /** For as long as a policy {@linkplain DeliveryPolicy#blockedUntil blocks} the listener, and no longer. */
    Deferred BLOCKED = new Deferred(Instant.EPOCH, Reason.BLOCKED);

    record Handled() implements Outcome {}

    /** The listener's condition has rejected the event, which says nothing about whether the listener works. */
    record Skipped() implements Outcome {}

    record Failed(Throwable cause) implements Outcome {}

    /** Not now. The event spends no attempt, holds no thread, and keeps its place in its key. */
    record Deferred(Instant until, Reason reason) implements Outcome {}

    enum Reason {
        /** The listener is paused, its circuit breaker is open, or the tenant's database is down. */
        BLOCKED,
        /** The listener has used up its rate, so all its events wait. */
        RATE,
        /** The event's tenant has used up its rate, so all its events wait. */
        TENANT_RATE,
        /** Only this event has to wait. */
        EVENT
    }
}
