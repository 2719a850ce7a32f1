package dev.eda.protobuf;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.eda.registry.Json;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/**
 * Writes a message as the JSON that a Java record of the same fields would have. Protobuf's own JSON has 64-bit integers as
 * text, which a condition can't compare, and drops the fields that its schema doesn't know.
 */
final class MessageJson {

    /** The field that holds the bytes of unknown fields, in Base64. */
    static final String UNKNOWN = "@unknown";

    static final String TIMESTAMP = "google.protobuf.Timestamp";
    static final String DURATION = "google.protobuf.Duration";

    /** The limit of a duration, which also covers the years 1 to 9999. */
    private static final long MAX_SECONDS = 315_576_000_000L;

    private MessageJson() {}

    static boolean isWrapper(Descriptor type) {
        return type.getFile().getName().equals("google/protobuf/wrappers.proto");
    }

    static void write(Message given, JsonGenerator json) throws IOException {
        Descriptor type = given.getDescriptorForType();
        // Read again without a registry of extensions, a message has them as unknown fields.
        Message message = type.isExtendable() ? given.getParserForType().parsePartialFrom(given.toByteString()) : given;
        json.writeStartObject();
        for (FieldDescriptor field : type.getFields()) {
            if (!field.hasPresence() || message.hasField(field)) {
                json.writeName(field.getJsonName());
                writeField(field, message.getField(field), json);
            } else if (field.getRealContainingOneof() == null) {
                json.writeNullProperty(field.getJsonName());
            }
        }
        if (message.getUnknownFields().getSerializedSize() > 0) {
            json.writeStringProperty(
                    UNKNOWN,
                    Base64.getEncoder()
                            .encodeToString(message.getUnknownFields().toByteArray()));
        }
        json.writeEndObject();
    }

    private static void writeField(FieldDescriptor field, Object value, JsonGenerator json) throws IOException {
        if (field.isMapField()) {
            FieldDescriptor keys = field.getMessageType().findFieldByNumber(1);
            FieldDescriptor values = field.getMessageType().findFieldByNumber(2);
            json.writeStartObject();
            for (Object entry : (List<?>) value) {
                json.writeName(textOf(keys, ((Message) entry).getField(keys)));
                writeValue(values, ((Message) entry).getField(values), json);
            }
            json.writeEndObject();
        } else if (field.isRepeated()) {
            json.writeStartArray();
            for (Object item : (List<?>) value) {
                writeValue(field, item, json);
            }
            json.writeEndArray();
        } else {
            writeValue(field, value, json);
        }
    }

    private static void writeValue(FieldDescriptor field, Object value, JsonGenerator json) throws IOException {
        switch (field.getJavaType()) {
            case INT, LONG -> json.writeNumber(textOf(field, value));
            case FLOAT, DOUBLE -> Json.writeFloating(json, ((Number) value).doubleValue());
            case BOOLEAN -> json.writeBoolean((Boolean) value);
            case STRING -> json.writeString((String) value);
            case BYTE_STRING ->
                json.writeString(Base64.getEncoder().encodeToString(((ByteString) value).toByteArray()));
            case ENUM -> {
                int number = ((EnumValueDescriptor) value).getNumber();
                EnumValueDescriptor known = field.getEnumType().findValueByNumber(number);
                if (known == null) {
                    json.writeNumber(number);
                } else {
                    json.writeString(known.getName());
                }
            }
            case MESSAGE -> writeNested((Message) value, json);
        }
    }

    private static String textOf(FieldDescriptor field, Object value) {
        return switch (field.getType()) {
            case UINT32, FIXED32 -> Integer.toUnsignedString((Integer) value);
            case UINT64, FIXED64 -> Long.toUnsignedString((Long) value);
            default -> value.toString();
        };
    }

    private static void writeNested(Message message, JsonGenerator json) throws IOException {
        Descriptor type = message.getDescriptorForType();
        Object time = timeOf(message);
        if (time != null) {
            json.writeString(time.toString());
        } else if (isWrapper(type)) {
            writeValue(type.findFieldByNumber(1), message.getField(type.findFieldByNumber(1)), json);
        } else {
            write(message, json);
        }
    }

    /** Returns null for any other message, and for a time that isn't valid, which thus keeps its two fields. */
    private static @Nullable Object timeOf(Message message) {
        Descriptor type = message.getDescriptorForType();
        boolean isTimestamp = type.getFullName().equals(TIMESTAMP);
        if (!isTimestamp && !type.getFullName().equals(DURATION)) {
            return null;
        }
        long seconds = (Long) message.getField(type.findFieldByNumber(1));
        int nanos = (Integer) message.getField(type.findFieldByNumber(2));
        if (seconds < -MAX_SECONDS || seconds > MAX_SECONDS || nanos < -999_999_999 || nanos > 999_999_999) {
            return null;
        }
        if (isTimestamp) {
            return nanos < 0 ? null : Instant.ofEpochSecond(seconds, nanos);
        }
        return Long.signum(seconds) * Integer.signum(nanos) < 0 ? null : Duration.ofSeconds(seconds, nanos);
    }
}
