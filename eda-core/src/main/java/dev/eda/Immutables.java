package dev.eda;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.util.Arrays;
import java.util.Collection;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Tells whether an object can never change, so that in-process listeners may share it instead of a copy. */
final class Immutables {

    private static final Set<Class<?>> VALUES = Set.of(
            String.class,
            Boolean.class,
            Character.class,
            Byte.class,
            Short.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class,
            BigDecimal.class,
            BigInteger.class,
            UUID.class,
            URI.class,
            Currency.class);

    /** Per record class, the components whose declared type doesn't settle the question. Usually none. */
    private static final ClassValue<List<Method>> COMPONENTS_TO_CHECK = new ClassValue<>() {
        @Override
        protected List<Method> computeValue(Class<?> type) {
            List<Method> accessors = Arrays.stream(type.getRecordComponents())
                    .filter(component -> !isValue(component.getType()))
                    .map(RecordComponent::getAccessor)
                    .toList();
            accessors.forEach(ReflectionUtils::makeAccessible);
            return accessors;
        }
    };

    private Immutables() {}

    static boolean isImmutable(@Nullable Object value) {
        if (value instanceof Record) {
            List<Method> accessors = COMPONENTS_TO_CHECK.get(value.getClass());
            for (int i = 0; i < accessors.size(); i++) {
                if (!isImmutable(ReflectionUtils.invokeMethod(accessors.get(i), value))) {
                    return false;
                }
            }
            return true;
        }
        if (value == null || isValue(value.getClass())) {
            return true;
        }
        // What List.of, Set.of, Map.of and their copyOf return. An unmodifiable view can change underneath.
        if (!value.getClass().getName().startsWith("java.util.ImmutableCollections$")) {
            return false;
        }
        return value instanceof Map<?, ?> map
                ? allImmutable(map.keySet()) && allImmutable(map.values())
                : allImmutable((Collection<?>) value);
    }

    private static boolean allImmutable(Collection<?> values) {
        for (Object value : values) {
            if (!isImmutable(value)) {
                return false;
            }
        }
        return true;
    }

    private static boolean isValue(Class<?> type) {
        return type.isPrimitive()
                || VALUES.contains(type)
                || Enum.class.isAssignableFrom(type)
                || (type.getPackageName().equals("java.time")
                        && Modifier.isFinal(type.getModifiers())
                        && !type.isArray());
    }
}
