package dev.eda;

import java.time.Instant;
import java.util.List;

/**
 * What an operator can do to the bus. Each call is logged under {@code dev.eda.audit}, with who made it. Thread-safe.
 *
 * <p>A call that makes no sense throws {@link IllegalArgumentException}, and one that can't be carried out as things
 * stand {@link IllegalStateException}. Work that can be long runs as a {@link Job}, in bounded batches, one at a time.
 */
public interface EdaOperations {

    /** The same operations, logged under this name. */
    EdaOperations by(String who);

    /** See {@link DeadLetters#replay(String)}. */
    boolean replay(String deadLetterId);

    /** Replays the dead letters that match now, oldest first. Each key's events keep their order. */
    Job replay(DeadLetterFilter filter);

    /** See {@link DeadLetters#discard(String)}. */
    boolean discard(String deadLetterId);

    /** Discards the dead letters that match now. The events that were only held behind them are delivered. */
    Job discard(DeadLetterFilter filter);

    /** Has every instance park the listener's events, within two seconds and across restarts. It needs a database. */
    void pause(String listenerId);

    void resume(String listenerId);

    /** Deletes all that is kept for a group of this namespace that no instance runs any more. */
    Job retireGroup(String group);

    /** Deletes what is parked for a listener that no instance has any more. */
    Job retireListener(String listenerId);

    /**
     * Has one of this application's groups go on from the events that arrived at this time, whether that repeats or skips
     * some. Its transactional listeners take effect again. With a database its other instances stand still meanwhile;
     * without one they have to be stopped.
     */
    Job reset(String group, Instant time);

    /** Deletes a key's events from the database, and from all dead letters. The key is that of the calling thread's tenant. What is on a broker's topics stays, and so does an event that is being delivered just then, should it fail. A destination that is kept for ever or compacted then gets a tombstone for the key, by
     * which views and journals forget it. The job fails at its end if the event store or a view still holds the key.
     * A destination that neither the application, the tables nor the broker know is refused. */
    Job erase(String destination, String key);

    /**
     * Destroys the key of a {@link DataSubject} of the thread's tenant, at once and whatever becomes of the caller's transaction. Its
     * {@link PersonalData} reads as null or empty from then on, and on other instances within two seconds. What is published for
     * the subject afterwards gets a new key.
     *
     * @return whether the subject had a key
     */
    boolean forget(String subject);

    /** This instance's recent jobs, newest first. */
    List<Job> jobs();
}
