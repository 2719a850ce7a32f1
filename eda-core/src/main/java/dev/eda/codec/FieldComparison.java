package dev.eda.codec;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Compares one object with what has been read back from its JSON. It goes by fields, since {@code equals} may be missing
 * or may look at an id alone. Its messages name fields and classes, and never a value.
 */
final class FieldComparison {

    private static final List<Class<?>> KINDS =
            List.of(Map.class, Set.class, List.class, Queue.class, Collection.class);

    private final JsonMapper mapper;
    private final Function<Class<?>, List<Field>> fieldsOf;
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

    /** The function gives those of a class's fields that have to come back. */
    FieldComparison(JsonMapper mapper, Function<Class<?>, List<Field>> fieldsOf) {
        this.mapper = mapper;
        this.fieldsOf = fieldsOf;
    }

    /** Throws {@link IllegalStateException}, with the remedy, if the two would behave differently. */
    void requireSame(String path, @Nullable Object written, @Nullable Object read) {
        if (written == null || read == null) {
            require(written == null && isAbsent(read), path);
        } else if (written instanceof JsonNode tree && read instanceof JsonNode copy) {
            require(tree.equals(FieldComparison::compareLeaves, copy), path);
        } else if (written instanceof Date && read.getClass() == Date.class) {
            // JPA fills a Date field with a subclass, whose own equals would refuse the Date that comes back.
            require(read.equals(written), path);
        } else if (!isOfKind(written, read)) {
            throw new IllegalStateException(path + " holds a "
                    + written.getClass().getName()
                    + ", which would be read back as a " + read.getClass().getName()
                    + ". Declare it with the class that it holds, or put @JsonTypeInfo on the declared one.");
        } else if (orderOf(written) != orderOf(read)) {
            throw new IllegalStateException(path + " would be read back without its order. Declare it as a sorted"
                    + " collection in natural order, or give it its comparator in the constructor.");
        } else {
            requireSameContent(path, written, read);
        }
    }

    /** A field that was null may come back as an empty Optional or a null node. */
    private static boolean isAbsent(@Nullable Object value) {
        return value == null || value.equals(Optional.empty()) || (value instanceof JsonNode node && node.isNull());
    }

    /** A tree's leaves are JSON already, so only a decimal can change: it may have more digits than are read. */
    private static int compareLeaves(JsonNode written, JsonNode read) {
        return written.isBigDecimal() && read.isNumber()
                ? written.decimalValue().compareTo(read.decimalValue())
                : 0;
    }

    private void requireSameContent(String path, Object written, Object read) {
        if (written instanceof Map<?, ?> map) {
            Map<?, ?> copy = (Map<?, ?>) read;
            requireSameElements("A key of " + path, map.keySet(), copy.keySet());
            map.forEach((key, value) -> requireSame(path + "[]", value, copy.get(key)));
        } else if (written instanceof Collection<?> elements) {
            requireSameElements(path + "[]", elements, (Collection<?>) read);
        } else if (written instanceof Object[] elements) {
            requireSameElements(path + "[]", Arrays.asList(elements), Arrays.asList((Object[]) read));
        } else if (written instanceof Optional<?> optional) {
            requireSame(path, optional.orElse(null), ((Optional<?>) read).orElse(null));
        } else if (written.getClass().isArray() || written instanceof Enum) {
            require(Objects.deepEquals(written, read), path);
        } else if (!Fields.isApplicationClass(written.getClass())) {
            // An AtomicLong or a StringBuilder has no equals.
            require(written.equals(read) || written.toString().equals(read.toString()), path);
        } else if (seen.add(written)) {
            requireSameFields(path, written, read);
        }
    }

    private void requireSameElements(String path, Collection<?> written, Collection<?> read) {
        require(written.size() == read.size(), path);
        // A hash table may come back in another order.
        Map<@Nullable Object, @Nullable Object> twins = new HashMap<>();
        if (read instanceof Set) {
            read.forEach(element -> twins.put(element, element));
        }
        Iterator<?> inOrder = read.iterator();
        written.forEach(element -> requireSame(path, element, twins.getOrDefault(element, inOrder.next())));
    }

    private void requireSameFields(String path, Object written, Object read) {
        try {
            for (Field field : fieldsOf.apply(written.getClass())) {
                if (field.trySetAccessible()) {
                    Object value = ReflectionUtils.getField(field, written);
                    Object copy = ReflectionUtils.getField(field, read);
                    // Most fields are equal scalars, and building their paths would be most of the work.
                    boolean isSameScalar =
                            (value instanceof String || value instanceof Number || value instanceof Boolean)
                                    && value.equals(copy);
                    if (!isSameScalar) {
                        requireSame(path + "." + field.getName(), value, copy);
                    }
                }
            }
        } catch (IllegalStateException e) {
            // A class that is written as one value, such as a library's id, may cache something in its fields.
            if (!written.equals(read) || mapper.valueToTree(written).isObject()) {
                throw e;
            }
        }
    }

    private static void require(boolean same, String path) {
        if (!same) {
            throw new IllegalStateException(
                    path
                            + " would be read back with another value. Give it an accessor, and a type and format that keep all of it, or make it transient.");
        }
    }

    /** One implementation of a collection is as good as another. */
    private static boolean isOfKind(Object written, Object read) {
        for (Class<?> kind : KINDS) {
            if (kind.isInstance(written)) {
                return kind.isInstance(read);
            }
        }
        return written.getClass() == read.getClass()
                || (namedClassOf(written.getClass()) == read.getClass()
                        && Fields.of(written.getClass()).size()
                                == Fields.of(read.getClass()).size());
    }

    /** The class of its comparator, if it is sorted. */
    private static @Nullable Class<?> orderOf(Object value) {
        Comparator<?> comparator;
        if (value instanceof SortedSet<?> set) {
            comparator = set.comparator();
        } else if (value instanceof SortedMap<?, ?> map) {
            comparator = map.comparator();
        } else if (value instanceof PriorityQueue<?> queue) {
            comparator = queue.comparator();
        } else {
            return null;
        }
        return comparator == null ? Comparator.naturalOrder().getClass() : comparator.getClass();
    }

    /** An anonymous or generated subclass, or an enum constant with a body, has no name under which it could be read back. */
    static Class<?> namedClassOf(Class<?> type) {
        return type.isAnonymousClass() ? type.getSuperclass() : ClassUtils.getUserClass(type);
    }
}
