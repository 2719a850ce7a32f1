package dev.eda.state.store;

import dev.eda.Digest;
import dev.eda.EventSerializer;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/**
 * How a lasting store writes its parts: an event in the wire format, the rest as JSON, and terms as digests.
 *
 * @param store a digest that names the store
 */
record StoredForm(String store, EventSerializer serializer) {

    /** What an entry has besides its event. Its terms are digests. */
    record Label(@Nullable Position position, Map<String, String> indexValues, List<String> terms) {}

    private static final TypeReference<Map<String, Map<String, Long>>> POSITIONS = new TypeReference<>() {};

    String digest(String term) {
        return Digest.of(store, term);
    }

    List<String> digests(Collection<String> terms) {
        return terms.stream().map(this::digest).toList();
    }

    /** Asks which digests are in use, and answers with their terms. */
    Set<String> inUse(List<String> terms, UnaryOperator<List<String>> lookUp) {
        Map<String, String> byDigest = new HashMap<>();
        terms.forEach(term -> byDigest.put(digest(term), term));
        return terms.isEmpty()
                ? Set.of()
                : lookUp.apply(List.copyOf(byDigest.keySet())).stream()
                        .map(byDigest::get)
                        .collect(Collectors.toSet());
    }

    Label labelOf(Entries.Filed filed) {
        Map<String, String> values = new HashMap<>();
        filed.entry().indexValues().forEach((index, value) -> values.put(index.name(), value));
        return new Label(filed.entry().position(), values, digests(filed.terms()));
    }

    MessageStoreEntry entry(long sequence, byte[] label, byte[] event) {
        Label read = label(label);
        return new MessageStoreEntry(
                sequence,
                serializer.deserialize(event),
                read.position(),
                read.indexValues().entrySet().stream()
                        .collect(
                                Collectors.toUnmodifiableMap(value -> new Index(value.getKey()), Map.Entry::getValue)));
    }

    static byte[] json(Object labelOrPositions) {
        return JsonMapper.shared().writeValueAsBytes(labelOrPositions);
    }

    static Label label(byte[] json) {
        return JsonMapper.shared().readValue(json, Label.class);
    }

    static Entries.Head head(long counter, byte[] positions) {
        return new Entries.Head(counter, JsonMapper.shared().readValue(positions, POSITIONS));
    }
}
