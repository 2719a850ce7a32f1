package dev.eda.state;

import dev.eda.EventEnvelope;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Defines views. The application starts only once each of them has caught up. */
public interface StateViews {

    <T> Builder<T> define(String name, Class<T> entityType);

    /** Depends on nothing but its arguments, and changes neither: it runs on every instance and in every rebuild. */
    @FunctionalInterface
    interface Fold<T, E> {

        /**
         * Returns the entity after the event, or null to delete it.
         *
         * @param entity null if there is none yet
         */
        @Nullable
        T apply(@Nullable T entity, E event);
    }

    /** An event goes to the fold of its class, or else to the first whose pattern matches. Others are passed over. */
    interface Builder<T> {

        /** Folds an {@code @EdaEvent} class, or the members of a sealed type, and follows their destinations. */
        <E> Builder<T> on(Class<E> eventClass, Fold<T, ? super E> fold);

        /** Folds the events whose type matches, of the destinations that {@link #from} and the classes name. */
        Builder<T> on(String pattern, Fold<T, EventEnvelope> fold);

        default Builder<T> removeOn(Class<?> eventClass) {
            return on(eventClass, (entity, event) -> null);
        }

        Builder<T> from(String... destinations);

        /** Raise it when a fold changes, so that older snapshots aren't used. It is 1 unless set. */
        Builder<T> version(int version);

        /** Where the entities are, instead of on the heap. The view empties it, and must be its only writer. */
        Builder<T> repository(StateRepository<T> repository);

        /** Without this, every start reads all events. */
        Builder<T> snapshotEvery(Duration interval);

        /**
         * Declares that each fold sets its part of the entity whatever was there, even if the entity is absent. Only
         * then does a compacted destination give the same result as a whole one.
         */
        Builder<T> foldsReplace();

        /** Passes over events that can't be read or folded, and that would stop the view for good. */
        Builder<T> ignoring(String... eventIds);

        /** The same for a tenant's events, whose ids another tenant may use too. */
        Builder<T> ignoringOfTenant(String tenant, String... eventIds);

        StateView<T> build();
    }
}
