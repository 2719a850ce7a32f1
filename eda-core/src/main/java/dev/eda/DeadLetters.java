package dev.eda;

import java.util.List;
import java.util.Optional;

/**
 * Finds, replays and discards dead letters. A thread that is in a {@linkplain TenantContext tenant} sees only that tenant's. Safe for use by many threads. Each call takes effect at once, whatever
 * becomes of the caller's transaction, and throws Spring's {@code DataAccessException} if the database or broker fails.
 */
public interface DeadLetters {

    Optional<DeadLetterEntry> find(String id);

    /** The oldest matches, up to the limit. */
    List<DeadLetterEntry> find(DeadLetterFilter filter, int limit);

    /** All matches, oldest first. */
    default List<DeadLetterEntry> find(DeadLetterFilter filter) {
        return find(filter, Integer.MAX_VALUE);
    }

    long count(DeadLetterFilter filter);

    /**
     * Delivers the event again, with the same id and a fresh set of retries, to the one listener that failed. The
     * events held behind it follow in order. It runs where a published event would: in the background, or on {@code
     * memory} before this returns.
     *
     * @return false if there is no such dead letter
     */
    boolean replay(String id);

    /** Replays every match, and returns their number. */
    long replay(DeadLetterFilter filter);

    /**
     * Drops the dead letter for good. The events held behind it are then delivered.
     *
     * @return false if there is no such dead letter
     */
    boolean discard(String id);

    /** Discards every match, and returns their number. */
    long discard(DeadLetterFilter filter);
}
