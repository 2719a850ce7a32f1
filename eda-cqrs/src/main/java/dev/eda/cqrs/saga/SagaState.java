package dev.eda.cqrs.saga;

import dev.eda.cqrs.model.SagaModel;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * A running saga, as it is stored.
 *
 * @param state its fields, as JSON
 */
public record SagaState(
        String state, Instant startedAt, Set<SagaModel.Association> associations, Map<String, Deadline> deadlines) {

    /** Only the event with this id counts, since a timer may have fired just before it was replaced or cancelled. */
    public record Deadline(String eventId, Instant dueAt) {}

    SagaState without(String deadline) {
        Map<String, Deadline> others = new HashMap<>(deadlines);
        others.remove(deadline);
        return new SagaState(state, startedAt, associations, others);
    }
}
