package dev.eda.jpa;

import java.util.List;
import java.util.function.Predicate;

/** The unfinished work of {@link EnablePersistentDomainEvents}' listeners, on all instances. A thread that is in a tenant sees only that tenant's. Thread-safe. */
public interface EventPublicationRegistry {

    /**
     * The publications that have failed, wait behind one that has, or wait for a listener that is missing or paused;
     * oldest first. Those that are simply on their way to a first attempt aren't listed.
     */
    List<EventPublication> findIncomplete();

    /** Has the chosen ones tried now, in the background, and returns their number. */
    int resubmit(Predicate<EventPublication> chosen);

    default int resubmitAll() {
        return resubmit(publication -> true);
    }
}
