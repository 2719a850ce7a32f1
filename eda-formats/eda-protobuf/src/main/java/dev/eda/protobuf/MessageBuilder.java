package dev.eda.protobuf;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.OneofDescriptor;
import com.google.protobuf.Message;
import dev.eda.registry.Json;
import dev.eda.registry.Misfit;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds a message from one of {@link Json}'s values, or throws a {@link Misfit}. It undoes {@link MessageJson}. */
enum MessageBuilder {

    /** For what is published. It refuses whatever the schema would drop or round. */
    EXACT,

    /** For a reader's class, which skips the fields that it doesn't have. */
    RESOLVING;

    Message build(Message.Builder builder, @Nullable Object value) throws IOException {
        Map<?, ?> fields = Json.as(Map.class, value, "an object");
        for (Map.Entry<?, ?> entry : fields.entrySet()) {
            String name = (String) entry.getKey();
            try {
                if (entry.getValue() != null) {
                    set(builder, name, entry.getValue());
                }
            } catch (Misfit e) {
                throw e.in(name);
            }
        }
        if (!builder.isInitialized()) {
            throw new Misfit("required fields are missing: " + builder.getInitializationErrorString());
        }
        return builder.build();
    }

    private void set(Message.Builder builder, String name, Object value) throws IOException {
        FieldDescriptor field = fieldNamed(builder.getDescriptorForType(), name);
        if (name.equals(MessageJson.UNKNOWN)) {
            builder.mergeFrom(Json.bytes(value));
        } else if (field == null) {
            if (this == EXACT) {
                throw new Misfit("the schema has no such field");
            }
        } else if (field.isMapField()) {
            Map<?, ?> entries = Json.as(Map.class, value, "an object");
            for (Map.Entry<?, ?> entry : entries.entrySet()) {
                builder.addRepeatedField(
                        field, mapEntry(builder.newBuilderForField(field), (String) entry.getKey(), entry.getValue()));
            }
        } else if (field.isRepeated()) {
            for (Object item : Json.as(List.class, value, "an array")) {
                builder.addRepeatedField(field, convert(builder, field, item));
            }
        } else {
            OneofDescriptor oneof = field.getRealContainingOneof();
            if (oneof != null && builder.hasOneof(oneof)) {
                throw new Misfit("only one field of " + oneof.getName() + " may be set");
            }
            builder.setField(field, convert(builder, field, value));
        }
    }

    private static @Nullable FieldDescriptor fieldNamed(Descriptor type, String name) {
        for (FieldDescriptor field : type.getFields()) {
            if (field.getJsonName().equals(name)) {
                return field;
            }
        }
        return type.findFieldByName(name);
    }

    private Message mapEntry(Message.Builder entry, String key, @Nullable Object value) throws IOException {
        FieldDescriptor keys = entry.getDescriptorForType().findFieldByNumber(1);
        FieldDescriptor values = entry.getDescriptorForType().findFieldByNumber(2);
        boolean isFlag = keys.getType() == FieldDescriptor.Type.BOOL && key.matches("true|false");
        return entry.setField(keys, convert(entry, keys, isFlag ? Boolean.valueOf(key) : key))
                .setField(values, convert(entry, values, value))
                .build();
    }

    private Object convert(Message.Builder parent, FieldDescriptor field, @Nullable Object value) throws IOException {
        return switch (field.getType()) {
            case INT32, SINT32, SFIXED32 -> (Object) (int) Json.integer(value, Integer.SIZE, true);
            case UINT32, FIXED32 -> (int) Json.integer(value, Integer.SIZE, false);
            case INT64, SINT64, SFIXED64 -> Json.integer(value, Long.SIZE, true);
            case UINT64, FIXED64 -> Json.integer(value, Long.SIZE, false);
            case FLOAT -> (float) Json.floating(value, Float.SIZE, this == EXACT);
            case DOUBLE -> Json.floating(value, Double.SIZE, this == EXACT);
            case BOOL -> Json.as(Boolean.class, value, "true or false");
            case STRING -> Json.as(String.class, value, "text");
            case BYTES -> ByteString.copyFrom(Json.bytes(value));
            case ENUM -> symbol(field, value);
            case MESSAGE, GROUP -> nested(parent.newBuilderForField(field), value);
        };
    }

    private static EnumValueDescriptor symbol(FieldDescriptor field, @Nullable Object value) {
        EnumValueDescriptor symbol;
        if (value instanceof String name) {
            symbol = field.getEnumType().findValueByName(name);
        } else {
            int number = (int) Json.integer(value, Integer.SIZE, true);
            symbol = field.legacyEnumFieldTreatedAsClosed()
                    ? field.getEnumType().findValueByNumber(number)
                    : field.getEnumType().findValueByNumberCreatingIfUnknown(number);
        }
        if (symbol == null) {
            throw Misfit.expected("a value of " + field.getEnumType().getFullName());
        }
        return symbol;
    }

    private Message nested(Message.Builder builder, @Nullable Object value) throws IOException {
        Descriptor type = builder.getDescriptorForType();
        if (value instanceof Map) {
            return build(builder, value);
        }
        if (type.getFullName().equals(MessageJson.TIMESTAMP)) {
            Instant time = Json.instant(value);
            return time(builder, time.getEpochSecond(), time.getNano());
        }
        if (type.getFullName().equals(MessageJson.DURATION)) {
            // Java's nanoseconds are never negative, and Protobuf's have the sign of the whole.
            Duration time = Json.parse(value, Duration::parse, "an ISO-8601 duration");
            long sign = time.isNegative() ? -1 : 1;
            return time(
                    builder, sign * time.abs().toSeconds(), sign * time.abs().toNanosPart());
        }
        return build(builder, MessageJson.isWrapper(type) && value != null ? Map.of("value", value) : value);
    }

    private Message time(Message.Builder builder, long seconds, long nanos) throws IOException {
        return build(builder, Map.of("seconds", seconds, "nanos", nanos));
    }
}
