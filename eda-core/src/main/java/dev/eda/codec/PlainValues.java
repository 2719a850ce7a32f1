package dev.eda.codec;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ReflectionUtils;

/**
 * Recognizes objects in which every value is of just the class that is declared for it, so that JSON loses nothing. That
 * costs far less than reading them back, and nothing for a record of strings and numbers.
 *
 * @param keepsAll whether JSON keeps all that an instance of this very class holds
 * @param immutable whether the object must also be unable to change, so that listeners in this process may share it
 */
record PlainValues(Predicate<Class<?>> keepsAll, boolean immutable) {

    @SuppressWarnings("UnnecessaryLambda") // It is recognized by its identity.
    private static final Predicate<@Nullable Object> ALWAYS = value -> true;

    /** What the JDK's {@code of} and {@code copyOf} return. An unmodifiable view can change underneath. */
    private static final Set<Class<?>> IMMUTABLE_COLLECTIONS = Stream.of(
                    List.of(), List.of(1), Set.of(), Set.of(1), Map.of(), Map.of(1, 1))
            .map(Object::getClass)
            .collect(Collectors.toUnmodifiableSet());

    Predicate<@Nullable Object> testFor(Class<?> type) {
        return testFor(ResolvableType.forClass(type), new HashSet<>());
    }

    private Predicate<@Nullable Object> testFor(ResolvableType type, Set<Class<?>> enclosing) {
        Class<?> raw = type.toClass();
        if (raw.isArray() && raw.getComponentType().isPrimitive() && !immutable) {
            return ALWAYS;
        }
        if (raw == Optional.class) {
            Predicate<@Nullable Object> content = testFor(type.getGeneric(0), enclosing);
            return value -> value instanceof Optional<?> optional && content.test(optional.orElse(null));
        }
        if (raw == List.class || raw == Set.class) {
            Predicate<@Nullable Object> element = testFor(type.getGeneric(0), enclosing);
            return value -> value == null || (isPlainCollection(value) && all((Collection<?>) value, element));
        }
        if (raw == Map.class && !Fields.isApplicationClass(type.getGeneric(0).toClass())) {
            Predicate<@Nullable Object> key = testFor(type.getGeneric(0), enclosing);
            Predicate<@Nullable Object> content = testFor(type.getGeneric(1), enclosing);
            return value -> value == null
                    || (value instanceof Map<?, ?> map
                            && isPlainCollection(map)
                            && all(map.keySet(), key)
                            && all(map.values(), content));
        }
        if (raw.isArray() || Iterable.class.isAssignableFrom(raw) || Map.class.isAssignableFrom(raw)) {
            return value -> false;
        }
        // A class that holds itself may have a cycle.
        if (!keepsAll.test(raw) || enclosing.contains(raw)) {
            return value -> value == null;
        }
        if (!Fields.isApplicationClass(raw) && raw.getTypeParameters().length > 0) {
            return value -> value == null;
        }
        Predicate<@Nullable Object> test = raw.isEnum() || Modifier.isFinal(raw.getModifiers())
                ? ALWAYS
                : value -> value == null || value.getClass() == raw;
        enclosing.add(raw);
        for (Field field : Fields.isApplicationClass(raw) ? Fields.of(raw) : List.<Field>of()) {
            Predicate<@Nullable Object> content = testFor(ResolvableType.forField(field, type), enclosing);
            if (!content.equals(ALWAYS)) {
                boolean accessible = field.trySetAccessible();
                test = test.and(
                        owner -> owner == null || (accessible && content.test(ReflectionUtils.getField(field, owner))));
            }
        }
        enclosing.remove(raw);
        return test;
    }

    private boolean isPlainCollection(Object collection) {
        return immutable
                ? IMMUTABLE_COLLECTIONS.contains(collection.getClass())
                : !(collection instanceof SortedSet || collection instanceof SortedMap);
    }

    private static boolean all(Collection<?> values, Predicate<@Nullable Object> test) {
        for (Object value : values) {
            if (!test.test(value)) {
                return false;
            }
        }
        return true;
    }
}
