package dev.eda.codec;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.AnnotationIntrospector;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotatedField;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.introspect.ClassIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsonFormatVisitors.JsonFormatVisitorWrapper;
import tools.jackson.databind.jsonFormatVisitors.JsonObjectFormatVisitor;

/**
 * What Jackson writes of one class.
 *
 * @param byProperties false if the class has a serializer of its own, whose output isn't known
 * @param properties those that are written
 * @param fields those whose value has to arrive, which are all but the ones that the application has left out on purpose
 * @param unwritten those of the fields that no property stands for
 */
record JsonForm(
        boolean byProperties, List<BeanPropertyDefinition> properties, List<Field> fields, List<Field> unwritten) {

    static JsonForm of(JsonMapper mapper, JavaType type) {
        List<Field> all =
                GeneratedClasses.includes(mapper, type.getRawClass()) ? List.of() : Fields.of(type.getRawClass());
        if (!isWrittenByProperties(mapper, type)) {
            return new JsonForm(false, List.of(), all, List.of());
        }
        SerializationConfig config = mapper.serializationConfig();
        AnnotationIntrospector annotations = config.getAnnotationIntrospector();
        ClassIntrospector introspector = config.classIntrospectorInstance().forOperation(config);
        AnnotatedClass annotated = introspector.introspectClassAnnotations(type);
        Set<String> ignored =
                annotations.findPropertyIgnoralByName(config, annotated).findIgnoredForSerialization();
        List<BeanPropertyDefinition> properties =
                introspector.introspectForSerialization(type, annotated).findProperties().stream()
                        .filter(property -> property.couldSerialize() && !ignored.contains(property.getName()))
                        .toList();
        List<Field> fields = new ArrayList<>();
        List<Field> unwritten = new ArrayList<>();
        for (AnnotatedField member : annotated.fields()) {
            Field field = member.getAnnotated();
            boolean written = properties.stream().anyMatch(property -> standsFor(property, field));
            // Jackson would have written a field that it can see, had it not been told otherwise.
            boolean leftOut = !written
                    && (annotations.hasIgnoreMarker(config, member)
                            || ignored.contains(field.getName())
                            || Fields.isBeanProperty(field)
                            || config.getDefaultVisibilityChecker(type.getRawClass(), annotated)
                                    .isFieldVisible(member)
                            || type.isRecordType());
            if (all.contains(field) && !leftOut) {
                fields.add(field);
                if (!written) {
                    unwritten.add(field);
                }
            }
        }
        return new JsonForm(true, properties, fields, unwritten);
    }

    private static boolean standsFor(BeanPropertyDefinition property, Field field) {
        return property.getInternalName().equals(field.getName())
                || (property.hasField() && property.getField().getAnnotated().equals(field));
    }

    private static boolean isWrittenByProperties(JsonMapper mapper, JavaType type) {
        AtomicBoolean byProperties = new AtomicBoolean();
        try {
            mapper.acceptJsonFormatVisitor(type, new JsonFormatVisitorWrapper.Base() {
                @Override
                public @Nullable JsonObjectFormatVisitor expectObjectFormat(JavaType written) {
                    byProperties.set(written != null && written.hasRawClass(type.getRawClass()));
                    return null;
                }
            });
        } catch (JacksonException e) {
            // Whoever writes the class meets the same exception, and reports it.
            return false;
        }
        return byProperties.get() && !type.isContainerType();
    }

    /** A field whose data is surely missing from the JSON. A getter such as {@code getName} may write a field {@code mName}. */
    @Nullable
    Field lostField() {
        if (unwritten.isEmpty()) {
            return null;
        }
        long gettersWithoutField = properties.stream()
                .filter(property -> fields.stream().noneMatch(field -> standsFor(property, field)))
                .count();
        return unwritten.size() > gettersWithoutField ? unwritten.get(0) : null;
    }
}
