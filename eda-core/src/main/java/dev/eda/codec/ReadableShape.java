package dev.eda.codec;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.AnnotationIntrospector;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.PropertyName;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.introspect.ClassIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.NamedType;

/**
 * The JSON that a Java type reads.
 *
 * @param kind the name of a value's class, or one of the four constants
 * @param parts an object's fields, a choice's alternatives, or the one {@link #ELEMENT} of a list or map
 */
record ReadableShape(String kind, Map<String, Part> parts) {

    static final String OBJECT = "object";
    static final String LIST = "list";
    static final String MAP = "map";
    /** An enum, or a type with subtypes. */
    static final String CHOICE = "choice";

    static final String ELEMENT = "*";
    /** The kind of what reads any JSON, or is too deep to be followed. */
    static final String ANY = "any";

    /** Stands beside the parts in the record, and leads from each alias to its part's name. */
    static final String ALIASES = "aliases";

    private static final int MAX_DEPTH = 8;

    /** A part is required if the type can't be read without it. */
    record Part(ReadableShape shape, Set<String> aliases, boolean required) {

        static Part of(ReadableShape shape) {
            return new Part(shape, Set.of(), false);
        }
    }

    static ReadableShape of(JsonMapper mapper, Class<?> type) {
        return new Reader(mapper, new ArrayList<>()).object(mapper.constructType(type));
    }

    /** As it is recorded: a value's kind as text, and anything else as its kind with its parts. */
    Object toJson() {
        if (!Set.of(OBJECT, LIST, MAP, CHOICE).contains(kind)) {
            return kind;
        }
        Map<String, Object> json = new TreeMap<>();
        parts.forEach((name, part) -> json.put(name, part.shape().toJson()));
        Map<String, String> aliases = new TreeMap<>();
        parts.forEach((name, part) -> part.aliases().forEach(alias -> aliases.put(alias, name)));
        return aliases.isEmpty() ? Map.of(kind, json) : new TreeMap<>(Map.of(kind, json, ALIASES, aliases));
    }

    private static ReadableShape value(String kind) {
        return new ReadableShape(kind, Map.of());
    }

    private record Reader(JsonMapper mapper, List<JavaType> enclosing) {

        ReadableShape read(JavaType type) {
            if (type.isReferenceType()) {
                return read(type.getContentType());
            }
            if (type.isContainerType() && !type.hasRawClass(byte[].class)) {
                return new ReadableShape(
                        type.isMapLikeType() ? MAP : LIST, Map.of(ELEMENT, Part.of(read(type.getContentType()))));
            }
            if (type.isEnumType()) {
                return constants(type.getRawClass());
            }
            if (type.isJavaLangObject() || enclosing.contains(type) || enclosing.size() >= MAX_DEPTH) {
                return value(ANY);
            }
            if (!Fields.isApplications(type.getRawClass()) || type.isArrayType()) {
                return value(ClassUtils.resolvePrimitiveIfNecessary(type.getRawClass())
                        .getSimpleName());
            }
            JsonTypeInfo.Value typeInfo = annotations().findPolymorphicTypeInfo(config(), classOf(type));
            return typeInfo != null ? subtypes(type) : object(type);
        }

        ReadableShape object(JavaType type) {
            if (!JsonForm.of(mapper, type).byProperties()) {
                return value(ANY);
            }
            enclosing.add(type);
            Map<String, Part> fields = new LinkedHashMap<>();
            for (BeanPropertyDefinition property : introspector()
                    .introspectForDeserialization(type, classOf(type))
                    .findProperties()) {
                if (property.couldDeserialize()) {
                    fields.put(property.getName(), field(property));
                }
            }
            enclosing.remove(type);
            return new ReadableShape(OBJECT, fields);
        }

        private Part field(BeanPropertyDefinition property) {
            boolean required = property.hasConstructorParameter()
                    && (property.isRequired()
                            || (property.getPrimaryType().isPrimitive()
                                    && config().isEnabled(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)));
            // Under a naming strategy a field also answers to its Java name, which is never written.
            List<PropertyName> aliases = annotations().findPropertyAliases(config(), property.getPrimaryMember());
            return new Part(
                    read(property.getPrimaryType()),
                    aliases == null
                            ? Set.of()
                            : aliases.stream()
                                    .map(PropertyName::getSimpleName)
                                    .filter(alias -> !alias.equals(property.getInternalName()))
                                    .collect(Collectors.toSet()),
                    required);
        }

        private ReadableShape constants(Class<?> type) {
            Enum<?>[] constants = (Enum<?>[]) type.getEnumConstants();
            String[][] aliases = new String[constants.length][];
            annotations().findEnumAliases(config(), classOf(mapper.constructType(type)), constants, aliases);
            Map<String, Part> choices = new LinkedHashMap<>();
            for (int i = 0; i < constants.length; i++) {
                choices.put(
                        String.valueOf(mapper.convertValue(constants[i], Object.class)),
                        new Part(value(ANY), aliases[i] == null ? Set.of() : Set.copyOf(List.of(aliases[i])), false));
            }
            return new ReadableShape(CHOICE, choices);
        }

        private ReadableShape subtypes(JavaType type) {
            enclosing.add(type);
            Map<String, Part> choices = new LinkedHashMap<>();
            for (NamedType subtype :
                    config().getSubtypeResolver().collectAndResolveSubtypesByTypeId(config(), classOf(type))) {
                JavaType member = mapper.constructType(subtype.getType());
                // An enum constant with a body counts as a member too.
                if ((!member.isAbstract() || member.isEnumType())
                        && !subtype.getType().isAnonymousClass()) {
                    choices.put(
                            subtype.hasName()
                                    ? subtype.getName()
                                    : subtype.getType().getSimpleName(),
                            Part.of(member.isEnumType() ? read(member) : object(member)));
                }
            }
            enclosing.remove(type);
            return new ReadableShape(CHOICE, choices);
        }

        private AnnotatedClass classOf(JavaType type) {
            return introspector().introspectClassAnnotations(type);
        }

        private ClassIntrospector introspector() {
            return config().classIntrospectorInstance().forOperation(config());
        }

        private AnnotationIntrospector annotations() {
            return config().getAnnotationIntrospector();
        }

        private DeserializationConfig config() {
            return mapper.deserializationConfig();
        }
    }
}
