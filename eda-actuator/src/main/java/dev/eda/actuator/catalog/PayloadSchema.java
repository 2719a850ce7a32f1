package dev.eda.actuator.catalog;

import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsonFormatVisitors.JsonArrayFormatVisitor;
import tools.jackson.databind.jsonFormatVisitors.JsonBooleanFormatVisitor;
import tools.jackson.databind.jsonFormatVisitors.JsonFormatTypes;
import tools.jackson.databind.jsonFormatVisitors.JsonFormatVisitable;
import tools.jackson.databind.jsonFormatVisitors.JsonFormatVisitorWrapper;
import tools.jackson.databind.jsonFormatVisitors.JsonIntegerFormatVisitor;
import tools.jackson.databind.jsonFormatVisitors.JsonMapFormatVisitor;
import tools.jackson.databind.jsonFormatVisitors.JsonNumberFormatVisitor;
import tools.jackson.databind.jsonFormatVisitors.JsonObjectFormatVisitor;
import tools.jackson.databind.jsonFormatVisitors.JsonStringFormatVisitor;
import tools.jackson.databind.jsonFormatVisitors.JsonValueFormat;
import tools.jackson.databind.ser.BeanPropertyWriter;

/** Asks Jackson's own serializers what they write, so that names, formats and ignored fields agree with the wire. */
final class PayloadSchema extends JsonFormatVisitorWrapper.Base {

    private static final int MAX_DEPTH = 8;

    /** Jackson also claims a format of RFC 3339 for durations, and for times without an offset. */
    private static final Set<Class<?>> TRUE_TO_FORMAT =
            Set.of(Instant.class, OffsetDateTime.class, LocalDate.class, UUID.class);

    private final JsonMapper mapper;
    private final List<JavaType> outer;
    private final Map<String, Object> schema = new LinkedHashMap<>();

    private PayloadSchema(JsonMapper mapper, List<JavaType> outer) {
        this.mapper = mapper;
        this.outer = outer;
    }

    static Map<String, Object> of(JsonMapper mapper, Class<?> type) {
        PayloadSchema visitor = new PayloadSchema(mapper, List.of());
        try {
            mapper.acceptJsonFormatVisitor(type, visitor);
        } catch (JacksonException e) {
            return Map.of("type", "object");
        }
        return visitor.schema;
    }

    /** The schema of a property or an element. It allows null unless the type is primitive. */
    private Map<String, Object> inner(JavaType parent, JavaType type, @Nullable JsonFormatVisitable serializer) {
        PayloadSchema visitor = new PayloadSchema(
                mapper, Stream.concat(outer.stream(), Stream.of(parent)).toList());
        visitor.setContext(getContext());
        if (serializer != null) {
            serializer.acceptJsonFormatVisitor(visitor, type);
        } else {
            mapper.acceptJsonFormatVisitor(type, visitor);
        }
        if (!type.isPrimitive()) {
            visitor.schema.computeIfPresent("type", (name, value) -> List.of(value, "null"));
            visitor.schema.computeIfPresent(
                    "enum",
                    (name, values) -> Stream.concat(((Collection<?>) values).stream(), Stream.of((Object) null))
                            .toList());
        }
        return visitor.schema;
    }

    @Override
    public @Nullable JsonObjectFormatVisitor expectObjectFormat(JavaType type) {
        schema.put("type", "object");
        if (outer.contains(type) || outer.size() >= MAX_DEPTH) {
            return null;
        }
        Map<String, Object> properties = new LinkedHashMap<>();
        schema.put("properties", properties);
        return new JsonObjectFormatVisitor.Base(getContext()) {
            @Override
            public void property(BeanProperty property) {
                properties.put(
                        property.getName(),
                        inner(
                                type,
                                property.getType(),
                                property instanceof BeanPropertyWriter writer ? writer.getSerializer() : null));
            }

            @Override
            public void optionalProperty(BeanProperty property) {
                property(property);
            }
        };
    }

    @Override
    public JsonArrayFormatVisitor expectArrayFormat(JavaType type) {
        // Jackson describes bytes as an array, and writes them as text.
        boolean bytes = type != null && type.hasRawClass(byte[].class);
        schema.put("type", bytes ? "string" : "array");
        return new JsonArrayFormatVisitor.Base(getContext()) {
            @Override
            public void itemsFormat(JsonFormatVisitable serializer, JavaType item) {
                schema.put("items", inner(type, item, serializer));
            }

            @Override
            public void itemsFormat(JsonFormatTypes format) {
                if (!bytes && format != JsonFormatTypes.ANY) {
                    schema.put("items", Map.of("type", format.value()));
                }
            }
        };
    }

    @Override
    public JsonMapFormatVisitor expectMapFormat(JavaType type) {
        schema.put("type", "object");
        return new JsonMapFormatVisitor.Base(getContext()) {
            @Override
            public void valueFormat(JsonFormatVisitable serializer, JavaType value) {
                schema.put("additionalProperties", inner(type, value, serializer));
            }
        };
    }

    @Override
    public JsonStringFormatVisitor expectStringFormat(JavaType type) {
        schema.put("type", "string");
        return new JsonStringFormatVisitor.Base() {
            @Override
            public void format(JsonValueFormat format) {
                if (type != null && TRUE_TO_FORMAT.contains(type.getRawClass())) {
                    schema.put("format", format.toString());
                }
            }

            @Override
            public void enumTypes(Set<String> values) {
                schema.put("enum", values);
            }
        };
    }

    @Override
    public @Nullable JsonNumberFormatVisitor expectNumberFormat(JavaType type) {
        schema.put("type", "number");
        return null;
    }

    @Override
    public @Nullable JsonIntegerFormatVisitor expectIntegerFormat(JavaType type) {
        schema.put("type", "integer");
        return null;
    }

    @Override
    public @Nullable JsonBooleanFormatVisitor expectBooleanFormat(JavaType type) {
        schema.put("type", "boolean");
        return null;
    }
}
