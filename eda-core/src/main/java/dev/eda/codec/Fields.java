package dev.eda.codec;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/** The fields that hold an object's data. */
final class Fields {

    private Fields() {}

    /** Those of the class and its superclasses that aren't static, transient or the compiler's. */
    static List<Field> of(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        ReflectionUtils.doWithFields(
                type,
                fields::add,
                field -> !field.isSynthetic()
                        && !isLazyProperty(field)
                        && (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0);
        return fields;
    }

    /** Kotlin's {@code by lazy} is computed from the other fields, and the constructor sets it up again. */
    static boolean isLazyProperty(Field field) {
        return field.getName().endsWith("$delegate")
                && field.getType().getName().equals("kotlin.Lazy");
    }

    /** Whether the class is made of fields, as opposed to being a primitive, an enum or one of the JDK's values. */
    static boolean isApplicationClass(Class<?> type) {
        return !type.isPrimitive()
                && !Enum.class.isAssignableFrom(type)
                && !type.getName().startsWith("java.");
    }

    /** Whether other classes can read it, directly or through an accessor of any style. */
    static boolean isAccessible(Field field) {
        return !Modifier.isPrivate(field.getModifiers())
                || accessorsOf(field).anyMatch(accessor -> !Modifier.isPrivate(accessor.getModifiers()));
    }

    /** Whether Jackson would take it for a property by itself. */
    static boolean isBeanProperty(Field field) {
        return Modifier.isPublic(field.getModifiers())
                || field.isAnnotationPresent(JsonProperty.class)
                || accessorsOf(field)
                        .anyMatch(accessor -> accessor.isAnnotationPresent(JsonProperty.class)
                                || (Modifier.isPublic(accessor.getModifiers())
                                        && !accessor.getName().equals(field.getName())));
    }

    static boolean hasIgnoredAccessor(Field field) {
        return !field.isAnnotationPresent(JsonProperty.class)
                && accessorsOf(field)
                        .map(accessor -> accessor.getAnnotation(JsonIgnore.class))
                        .anyMatch(ignore -> ignore != null && ignore.value());
    }

    private static Stream<Method> accessorsOf(Field field) {
        String capitalized = StringUtils.capitalize(field.getName());
        return Stream.of(field.getName(), "get" + capitalized, "is" + capitalized)
                .map(name -> ReflectionUtils.findMethod(field.getDeclaringClass(), name))
                .filter(Objects::nonNull)
                .filter(method -> method.getReturnType() != void.class
                        && method.getDeclaringClass() != Object.class
                        && !Modifier.isStatic(method.getModifiers()));
    }
}
