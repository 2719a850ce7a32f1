package dev.eda.store;

import dev.eda.transport.Received;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An event that waits for one listener.
 *
 * @param id rises in the order of parking; 0 until the row is stored
 * @param chain null if the event has no key or the listener is unordered
 * @param received the event; its position isn't kept
 */
public record ParkedEvent(
        long id, String listenerId, @Nullable Chain chain, Received received, Status status) {

    public enum State {
        WAITING,
        DEAD,
        DISCARDED
    }

    /**
     * How far the event has come.
     *
     * @param dueAt when to look at it; null for a dead letter, and for an event that waits behind another
     * @param attempts those that have failed, since any replay
     * @param failure the last of them, or the first of the {@link dev.eda.RetryAfterException}s since
     * @param crashes how many attempts in a row were begun and never ended
     */
    public record Status(
            State state,
            @Nullable Instant dueAt,
            int attempts,
            boolean replay,
            @Nullable Failure failure,
            int crashes) {

        public Status(State state, @Nullable Instant dueAt, int attempts, boolean replay, @Nullable Failure failure) {
            this(state, dueAt, attempts, replay, failure, 0);
        }

        /** Not tried yet. */
        public static Status untried(@Nullable Instant dueAt) {
            return new Status(State.WAITING, dueAt, 0, false, null);
        }

        /** Whether the event only waits for its turn. */
        public boolean isUntried() {
            return state == State.WAITING && failure == null && !replay && crashes == 0;
        }

        public Status dueAt(@Nullable Instant time) {
            return new Status(state, time, attempts, replay, failure, crashes);
        }

        public Status withCrashes(int count) {
            return new Status(state, dueAt, attempts, replay, failure, count);
        }
    }
}
