package dev.eda;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.CollectionUtils;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** JSON as unmodifiable maps, lists and scalars, the same whichever provider carried it. */
final class JsonValues {

    /** Not the application's mapper: its settings must not change what {@code payload()} holds. */
    static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    private static final Object NOT_PLAIN = new Object();

    /** Deeper maps, and maps that hold themselves, are left to Jackson and its limit. */
    private static final int MAX_PLAIN_DEPTH = 32;

    private JsonValues() {}

    @SuppressWarnings("unchecked") // JSON objects have text keys.
    static Map<String, Object> read(byte[] json) {
        return (Map<String, Object>) requireNonNull(freeze(JsonCodec.DEFAULT.decode(json, Map.class)));
    }

    @SuppressWarnings("unchecked") // Jackson made these containers, and they hold any object.
    private static @Nullable Object freeze(@Nullable Object value) {
        if (value instanceof Map<?, ?> map) {
            ((Map<String, @Nullable Object>) map).replaceAll((name, child) -> freeze(child));
            return Collections.unmodifiableMap(map);
        }
        if (value instanceof List<?> list) {
            ((List<@Nullable Object>) list).replaceAll(JsonValues::freeze);
            return Collections.unmodifiableList(list);
        }
        return value;
    }

    /**
     * Returns what writing a map as JSON and reading it back would, or null if that takes Jackson. With Jackson, delivering
     * a small map in this process takes four times as long.
     */
    @SuppressWarnings("unchecked") // The copy has only text keys.
    static @Nullable Map<String, Object> copyIfPlain(Object value) {
        return value instanceof Map && copy(value, 0) instanceof Map<?, ?> copy ? (Map<String, Object>) copy : null;
    }

    private static @Nullable Object copy(@Nullable Object value, int depth) {
        if (value == null || value instanceof String || value instanceof Integer || value instanceof Boolean) {
            return value;
        }
        if (value instanceof Long number) {
            return number.longValue() == number.intValue() ? (Object) number.intValue() : number;
        }
        if (value instanceof BigDecimal decimal) {
            return decimal.scale() > 0 ? decimal : NOT_PLAIN;
        }
        if (depth < MAX_PLAIN_DEPTH && value instanceof Map<?, ?> map) {
            return copyMap(map, depth + 1);
        }
        return depth < MAX_PLAIN_DEPTH && value instanceof List<?> list ? copyList(list, depth + 1) : NOT_PLAIN;
    }

    private static Object copyMap(Map<?, ?> map, int depth) {
        Map<String, @Nullable Object> copy = CollectionUtils.newLinkedHashMap(map.size());
        for (Map.Entry<?, ?> field : map.entrySet()) {
            Object child = copy(field.getValue(), depth);
            if (child == NOT_PLAIN || !(field.getKey() instanceof String name)) {
                return NOT_PLAIN;
            }
            copy.put(name, child);
        }
        return Collections.unmodifiableMap(copy);
    }

    private static Object copyList(List<?> list, int depth) {
        List<@Nullable Object> copy = new ArrayList<>(list.size());
        for (Object element : list) {
            Object child = copy(element, depth);
            if (child == NOT_PLAIN) {
                return NOT_PLAIN;
            }
            copy.add(child);
        }
        return Collections.unmodifiableList(copy);
    }
}
