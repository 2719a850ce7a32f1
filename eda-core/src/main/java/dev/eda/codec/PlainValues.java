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
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ReflectionUtils;

/**
 * Recognizes objects in which every value is of just the class that is declared for it, so that JSON loses nothing. That
 * costs far less than reading them back, and nothing for a record of strings and numbers.
 *
 * @param keepsAll whether JSON keeps all that an instance of this very class holds
 */
record PlainValues(Predicate<Class<?>> keepsAll) {

    @SuppressWarnings("UnnecessaryLambda") // It is recognized by its identity.
    private static final Predicate<@Nullable Object> ALWAYS = value -> true;

    Predicate<@Nullable Object> testFor(ResolvableType type) {
        return testFor(type, new HashSet<>());
    }

    private Predicate<@Nullable Object> testFor(ResolvableType type, Set<Class<?>> enclosing) {
        Class<?> raw = type.toClass();
        if (raw.isArray() && raw.getComponentType().isPrimitive()) {
            return ALWAYS;
        }
        if (raw == Optional.class) {
            Predicate<@Nullable Object> content = testFor(type.getGeneric(0), enclosing);
            return value -> value instanceof Optional<?> optional && content.test(optional.orElse(null));
        }
        if (raw == List.class || raw == Set.class) {
            Predicate<@Nullable Object> element = testFor(type.getGeneric(0), enclosing);
            return value -> value == null || (!(value instanceof SortedSet) && all((Collection<?>) value, element));
        }
        if (raw == Map.class && !Fields.isApplications(type.getGeneric(0).toClass())) {
            Predicate<@Nullable Object> key = testFor(type.getGeneric(0), enclosing);
            Predicate<@Nullable Object> content = testFor(type.getGeneric(1), enclosing);
            return value -> value == null
                    || (value instanceof Map<?, ?> map
                            && !(map instanceof SortedMap)
                            && all(map.keySet(), key)
                            && all(map.values(), content));
        }
        if (raw.isArray() || Iterable.class.isAssignableFrom(raw) || Map.class.isAssignableFrom(raw)) {
            return value -> false;
        }
        if (!keepsAll.test(raw)) {
            return value -> value == null;
        }
        boolean hasNoSubclass = raw.isEnum() || Modifier.isFinal(raw.getModifiers());
        if (!Fields.isApplications(raw)) {
            boolean holdsOthers = raw.getTypeParameters().length > 0;
            return hasNoSubclass && !holdsOthers
                    ? ALWAYS
                    : value -> value == null || (!holdsOthers && value.getClass() == raw);
        }
        // A class that holds itself may have a cycle.
        if (!enclosing.add(raw)) {
            return value -> value == null;
        }
        Predicate<Object> allFields = null;
        for (Field field : Fields.of(raw)) {
            Predicate<@Nullable Object> content = testFor(ResolvableType.forField(field, type), enclosing);
            if (!content.equals(ALWAYS)) {
                Predicate<Object> test = field.trySetAccessible()
                        ? owner -> content.test(ReflectionUtils.getField(field, owner))
                        : owner -> false;
                allFields = allFields == null ? test : allFields.and(test);
            }
        }
        enclosing.remove(raw);
        if (allFields == null) {
            return hasNoSubclass ? ALWAYS : value -> value == null || value.getClass() == raw;
        }
        Predicate<Object> fields = allFields;
        return value -> value == null || (value.getClass() == raw && fields.test(value));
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
