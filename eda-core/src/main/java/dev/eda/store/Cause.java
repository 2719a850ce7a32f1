package dev.eda.store;

import dev.eda.DeadLetterEntry;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** The dead letters of one listener that ended with one kind of exception. A replay that fails keeps {@code firstAt}, in a database. */
public record Cause(String listenerId, String exceptionClass, long count, Instant firstAt, Instant lastAt) {

    public static Cause of(DeadLetterEntry entry) {
        return new Cause(entry.listenerId(), entry.exceptionClass(), 1, entry.failedAt(), entry.failedAt());
    }

    /** Adds this cause to those in the map. */
    public void addTo(Map<List<String>, Cause> causes) {
        causes.merge(
                List.of(listenerId, exceptionClass),
                this,
                (a, b) -> new Cause(
                        listenerId,
                        exceptionClass,
                        a.count + b.count,
                        Collections.min(List.of(a.firstAt, b.firstAt)),
                        Collections.max(List.of(a.lastAt, b.lastAt))));
    }
}
