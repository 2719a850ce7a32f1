package dev.eda.codec;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.AnnotationIntrospector;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.PropertyName;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.introspect.ClassIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.NamedType;

/**
 * The JSON that a Java type reads.
 *
 * @param kind the name of a value's class, or one of the constants
 * @param parts an object's fields, a choice's alternatives, or the one {@link #ELEMENT} of a list or map
 * @param aliases from each other name that a part answers to, to the part's own
 * @param required the parts without which the type can't be read; they aren't recorded
 */
record ReadableShape(String kind, Map<String, ReadableShape> parts, Map<String, String> aliases, Set<String> required) {

    static final String OBJECT = "object";
    static final String LIST = "list";
    static final String MAP = "map";
    /** An enum, or a type with subtypes. */
    static final String CHOICE = "choice";

    static final String ELEMENT = "*";
    /** The kind of what reads any JSON, or is too deep to be followed. */
    static final String ANY = "any";

    private static final String ALIASES = "aliases";
    private static final List<String> COMPOSITES = List.of(OBJECT, LIST, MAP, CHOICE);
    private static final int MAX_DEPTH = 8;

    /** A shape that has no parts yet. */
    private ReadableShape(String kind) {
        this(kind, new LinkedHashMap<>(), new TreeMap<>(), new HashSet<>());
    }

    static ReadableShape of(JsonMapper mapper, Class<?> type) {
        return new Reader(mapper, new ArrayList<>()).object(mapper.constructType(type));
    }

    /** As it is recorded: a value's kind as text, and anything else as its kind with its parts. */
    Object toJson() {
        if (!COMPOSITES.contains(kind)) {
            return kind;
        }
        Map<String, Object> json = new TreeMap<>();
        parts.forEach((name, part) -> json.put(name, part.toJson()));
        return aliases.isEmpty() ? Map.of(kind, json) : new TreeMap<>(Map.of(kind, json, ALIASES, aliases));
    }

    static ReadableShape fromJson(JsonNode json) {
        ReadableShape shape = new ReadableShape(
                COMPOSITES.stream().filter(json::has).findFirst().orElseGet(() -> json.asString(ANY)));
        json.path(shape.kind).forEachEntry((name, part) -> shape.parts.put(name, fromJson(part)));
        json.path(ALIASES).forEachEntry((alias, name) -> shape.aliases.put(alias, name.asString()));
        return shape;
    }

    /** The name of the part that answers to this name, if one does. */
    @Nullable
    String nameFor(String name) {
        return parts.containsKey(name) ? name : aliases.get(name);
    }

    ReadableShape part(String name) {
        return parts.getOrDefault(name, new ReadableShape(ANY));
    }

    private record Reader(JsonMapper mapper, List<JavaType> enclosing) {

        ReadableShape read(JavaType type) {
            if (type.isReferenceType()) {
                return read(type.getContentType());
            }
            if (type.isContainerType() && !type.hasRawClass(byte[].class)) {
                return new ReadableShape(
                        type.isMapLikeType() ? MAP : LIST,
                        Map.of(ELEMENT, read(type.getContentType())),
                        Map.of(),
                        Set.of());
            }
            if (type.isEnumType()) {
                return constants(type.getRawClass());
            }
            if (type.isJavaLangObject() || enclosing.contains(type) || enclosing.size() >= MAX_DEPTH) {
                return new ReadableShape(ANY);
            }
            if (!Fields.isApplicationClass(type.getRawClass()) || type.isArrayType()) {
                return new ReadableShape(ClassUtils.resolvePrimitiveIfNecessary(type.getRawClass())
                        .getSimpleName());
            }
            JsonTypeInfo.Value typeInfo = annotations().findPolymorphicTypeInfo(config(), classOf(type));
            return typeInfo != null ? subtypes(type) : object(type);
        }

        ReadableShape object(JavaType type) {
            if (!JsonForm.of(mapper, type).byProperties()) {
                return new ReadableShape(ANY);
            }
            enclosing.add(type);
            ReadableShape object = new ReadableShape(OBJECT);
            for (BeanPropertyDefinition property : introspector()
                    .introspectForDeserialization(type, classOf(type))
                    .findProperties()) {
                if (property.couldDeserialize()) {
                    addField(object, property);
                }
            }
            enclosing.remove(type);
            return object;
        }

        private void addField(ReadableShape object, BeanPropertyDefinition property) {
            object.parts.put(property.getName(), read(property.getPrimaryType()));
            boolean refusesNull = property.getPrimaryType().isPrimitive()
                    && config().isEnabled(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES);
            if (property.hasConstructorParameter() && (property.isRequired() || refusesNull)) {
                object.required.add(property.getName());
            }
            // Under a naming strategy a field also answers to its Java name, which is never written.
            Stream.ofNullable(annotations().findPropertyAliases(config(), property.getPrimaryMember()))
                    .flatMap(List::stream)
                    .map(PropertyName::getSimpleName)
                    .filter(alias -> !alias.equals(property.getInternalName()))
                    .forEach(alias -> object.aliases.put(alias, property.getName()));
        }

        private ReadableShape constants(Class<?> type) {
            Enum<?>[] constants = (Enum<?>[]) type.getEnumConstants();
            String[][] aliases = new String[constants.length][];
            annotations().findEnumAliases(config(), classOf(mapper.constructType(type)), constants, aliases);
            ReadableShape choice = new ReadableShape(CHOICE);
            for (int i = 0; i < constants.length; i++) {
                String name = String.valueOf(mapper.convertValue(constants[i], Object.class));
                choice.parts.put(name, new ReadableShape(ANY));
                Stream.ofNullable(aliases[i]).flatMap(Stream::of).forEach(alias -> choice.aliases.put(alias, name));
            }
            return choice;
        }

        private ReadableShape subtypes(JavaType type) {
            enclosing.add(type);
            ReadableShape choice = new ReadableShape(CHOICE);
            for (NamedType subtype :
                    config().getSubtypeResolver().collectAndResolveSubtypesByTypeId(config(), classOf(type))) {
                JavaType member = mapper.constructType(subtype.getType());
                // An enum constant with a body counts as a member too.
                if ((!member.isAbstract() || member.isEnumType())
                        && !subtype.getType().isAnonymousClass()) {
                    choice.parts.put(
                            subtype.hasName()
                                    ? subtype.getName()
                                    : subtype.getType().getSimpleName(),
                            member.isEnumType() ? read(member) : object(member));
                }
            }
            enclosing.remove(type);
            return choice;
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
