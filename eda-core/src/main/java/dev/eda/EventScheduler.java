package dev.eda;

import java.time.Instant;
import java.time.ZoneId;

/**
 * Publishes events at a later time, under ids by which they can be moved or cancelled. Safe for use by many threads.
 *
 * <pre>{@code
 * scheduler.schedule("remind-" + invoice.id(), invoice.dueAt(), new ReminderDue(invoice.id()));
 * scheduler.cancel("remind-" + invoice.id());
 * }</pre>
 *
 * <p>Each call is part of the caller's transaction, if there is one, and checks its event as {@link EventPublisher} does.
 * An id is case-sensitive text of up to 255 characters. It belongs to the application, and to the calling thread's tenant.
 */
public interface EventScheduler {

    /**
     * Sets a timer, in place of any that has this id. If the time has passed, it fires at once.
     *
     * @param event an instance of a class that carries {@link EdaEvent}, or an envelope
     */
    void schedule(String id, Instant at, Object event);

    /**
     * Sets a timer that fires once for each time of a cron expression, on all instances together. Each event gets an id
     * of its own, and that time as its timestamp. Times that pass while no instance runs fire afterwards, oldest first.
     * Setting it again with the same expression and zone changes only the event, so every start may do that.
     *
     * @param cron six fields or a macro, as for Spring's {@code @Scheduled}
     * @throws IllegalArgumentException if the expression is malformed, or has no time in the future
     */
    void schedule(String id, String cron, ZoneId zone, Object event);

    /**
     * Removes a timer.
     *
     * @return true if it was waiting, and so won't fire once this call's transaction has committed; false if there is none,
     *     or it has fired
     */
    boolean cancel(String id);
}
