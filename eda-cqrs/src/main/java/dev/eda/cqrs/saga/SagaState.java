package dev.eda.cqrs.saga;

import dev.eda.cqrs.model.SagaModel;
import java.time.Instant;
import java.util.Map;
import java.util.Set;

/**
 * A running saga, as it is stored.
 *
 * @param state its fields, as JSON
 */
public record SagaState(
        String state, Instant startedAt, Set<SagaModel.Association> associations, Map<String, Deadline> deadlines) {

    /** Only the delayed event with this id counts, so one that has been replaced or cancelled does nothing. */
    public record Deadline(String eventId, Instant dueAt) {}
}
