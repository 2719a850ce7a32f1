package dev.eda.codec;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.json.JsonMapper;

/** Describes the fields of a class, and of the application's classes in it. */
record StateShape(JsonMapper mapper) {

    String describe(JavaType described, Set<Class<?>> seen) {
        Class<?> raw = described.getRawClass();
        String arguments = described.getBindings().getTypeParameters().stream()
                .map(argument -> describe(argument, seen))
                .collect(Collectors.joining(",", "<", ">"));
        if (described.isArrayType()) {
            return describe(described.getContentType(), seen) + "[]";
        }
        if (!Fields.isApplicationClass(raw) || !seen.add(raw)) {
            return raw.getSimpleName() + arguments;
        }
        Map<String, Field> fields = new TreeMap<>();
        Fields.of(raw).forEach(field -> fields.putIfAbsent(nameOf(field), field));
        Stream<Type> relatives = Stream.<Stream<? extends Type>>of(
                        Stream.ofNullable(raw.getGenericSuperclass()),
                        Stream.ofNullable(raw.getPermittedSubclasses()).flatMap(Arrays::stream),
                        subTypesOn(raw),
                        fields.values().stream().flatMap(StateShape::subTypesOn))
                .flatMap(some -> some);
        return Stream.concat(
                        fields.entrySet().stream()
                                .map(field -> field.getKey() + ":"
                                        + describe(
                                                mapper.constructType(
                                                        field.getValue().getGenericType()),
                                                seen)),
                        relatives.map(relative -> describe(mapper.constructType(relative), seen)))
                .collect(Collectors.joining(",", "{", "}" + arguments));
    }

    private static String nameOf(Field field) {
        JsonProperty property = field.getAnnotation(JsonProperty.class);
        return property == null ? field.getName() : field.getName() + "=" + property.value();
    }

    private static Stream<Class<?>> subTypesOn(AnnotatedElement element) {
        return Stream.ofNullable(element.getAnnotation(JsonSubTypes.class))
                .flatMap(subTypes -> Arrays.stream(subTypes.value()))
                .map(JsonSubTypes.Type::value);
    }
}
