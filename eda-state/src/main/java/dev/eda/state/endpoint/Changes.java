package dev.eda.state.endpoint;

import dev.eda.EventEnvelope;
import dev.eda.MessageKey;
import dev.eda.deliver.EventReader;
import dev.eda.privacy.EncryptedValue;
import dev.eda.state.view.Folds;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Folds one entity's events again, to tell what each of them changed. */
final class Changes<T> {

    /** A null value stands for a field that isn't there. The path is dotted, and empty for the whole entity. */
    record Change(
            String path,
            @Nullable JsonNode oldValue,
            @Nullable JsonNode newValue) {}

    private final Folds<T> folds;
    private final String id;
    private final EventReader reader;
    private final JsonMapper mapper;
    private @Nullable T entity;
    private @Nullable JsonNode json;
    private boolean known = true;

    Changes(Folds<T> folds, String id, EventReader reader, JsonMapper mapper) {
        this.folds = folds;
        this.id = id;
        this.reader = reader;
        this.mapper = mapper;
    }

    /** Null from the first event on that can't be folded, as where the store has dropped the ones before it. */
    @Nullable
    List<Change> next(EventEnvelope stored) {
        MessageKey key = stored.key();
        JsonNode before = json;
        // Any field may be derived from a personal value.
        known &= !EncryptedValue.isIn(stored.rawPayload().toJson());
        if (known
                && key != null
                && key.partitionKey().equals(id)
                && folds.destinations().contains(stored.destination())) {
            try {
                entity = folds.apply(
                        entity,
                        reader.read(
                                        stored,
                                        folds.presentType(stored.eventType()),
                                        stored.timestamp(),
                                        stored.timestamp())
                                .envelope());
                json = entity == null ? null : mapper.valueToTree(entity);
            } catch (RuntimeException e) {
                known = false;
            }
        }
        return known ? between("", before, json).toList() : null;
    }

    private static Stream<Change> between(String path, @Nullable JsonNode before, @Nullable JsonNode after) {
        if (Objects.equals(before, after)) {
            return Stream.empty();
        }
        List<JsonNode> sides = Stream.of(before, after).filter(Objects::nonNull).toList();
        if (!sides.stream().allMatch(side -> side.isObject() && !side.isEmpty())) {
            return Stream.of(new Change(path, before, after));
        }
        return sides.stream()
                .flatMap(side -> side.propertyNames().stream())
                .distinct()
                .flatMap(name -> between(
                        path.isEmpty() ? name : path + "." + name,
                        before == null ? null : before.get(name),
                        after == null ? null : after.get(name)));
    }
}
