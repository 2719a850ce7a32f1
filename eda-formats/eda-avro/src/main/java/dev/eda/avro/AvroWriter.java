package dev.eda.avro;

import dev.eda.registry.Json;
import dev.eda.registry.Misfit;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** Writes one of {@link Json}'s values as Avro's bytes, or throws a {@link Misfit}. */
enum AvroWriter {

    /** For what is published. It refuses whatever the schema would drop or round. */
    EXACT,

    /** For a reader's schema, by Avro's rules: unknown fields are skipped, and an unknown symbol becomes the default. */
    RESOLVING;

    interface Content {
        void writeTo(Encoder out) throws IOException;
    }

    static byte[] bytesOf(Content content) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
        content.writeTo(EncoderFactory.get().directBinaryEncoder(bytes, null));
        return bytes.toByteArray();
    }

    byte[] write(Schema schema, @Nullable Object value) throws IOException {
        return bytesOf(out -> write(schema, value, out));
    }

    private void write(Schema schema, @Nullable Object value, Encoder out) throws IOException {
        LogicalValues.Codec logical = LogicalValues.of(schema);
        if (logical != null) {
            logical.writer().write(value, out);
            return;
        }
        switch (schema.getType()) {
            case RECORD -> writeRecord(schema, Json.as(Map.class, value, "an object"), out);
            case UNION -> writeUnion(schema, value, out);
            case ARRAY -> writeArray(schema.getElementType(), Json.as(List.class, value, "an array"), out);
            case MAP -> writeMap(schema.getValueType(), Json.as(Map.class, value, "an object"), out);
            case ENUM -> out.writeEnum(indexOf(schema, Json.as(String.class, value, "a symbol")));
            case FIXED -> out.writeFixed(fixed(schema.getFixedSize(), Json.bytes(value)));
            case BYTES -> out.writeBytes(Json.bytes(value));
            case STRING -> out.writeString(Json.as(String.class, value, "text"));
            case INT -> out.writeInt((int) Json.integer(value, Integer.SIZE, true));
            case LONG -> out.writeLong(Json.integer(value, Long.SIZE, true));
            case FLOAT -> out.writeFloat((float) Json.floating(value, Float.SIZE, this == EXACT));
            case DOUBLE -> out.writeDouble(Json.floating(value, Double.SIZE, this == EXACT));
            case BOOLEAN -> out.writeBoolean(Json.as(Boolean.class, value, "true or false"));
            case NULL -> {
                if (value != null) {
                    throw Misfit.expected("null");
                }
            }
        }
    }

    private void writeRecord(Schema schema, Map<?, ?> fields, Encoder out) throws IOException {
        if (this == RESOLVING && Unions.wrapsAnother(fields)) {
            throw Misfit.expected("a " + schema.getFullName());
        }
        for (Schema.Field field : schema.getFields()) {
            try {
                String name = nameOf(field, fields);
                if (name != null) {
                    write(field.schema(), fields.get(name), out);
                } else if (field.hasDefaultValue()) {
                    new GenericDatumWriter<>(field.schema())
                            .write(GenericData.get().getDefaultValue(field), out);
                } else if (this == EXACT && field.schema().isNullable()) {
                    write(field.schema(), null, out);
                } else {
                    throw new Misfit("the field is missing, and has no default");
                }
            } catch (Misfit e) {
                throw e.in(field.name());
            }
        }
        if (this == EXACT) {
            fields.forEach((name, value) -> {
                if (value != null
                        && schema.getField((String) name) == null
                        && schema.getFields().stream().noneMatch(field -> name.equals(nameOf(field, fields)))) {
                    boolean isAlias = schema.getFields().stream()
                            .anyMatch(field -> field.aliases().contains(name));
                    throw new Misfit(
                                    isAlias
                                            ? "it is an alias of a field that is given too"
                                            : "the schema has no such field")
                            .in((String) name);
                }
            });
        }
    }

    /** The name or alias under which the field is given, if it is. */
    private static @Nullable String nameOf(Schema.Field field, Map<?, ?> given) {
        return given.containsKey(field.name())
                ? field.name()
                : field.aliases().stream()
                        .filter(given::containsKey)
                        .findFirst()
                        .orElse(null);
    }

    private void writeUnion(Schema union, @Nullable Object value, Encoder out) throws IOException {
        List<Schema> branches = union.getTypes();
        if (value instanceof Map<?, ?> wrapper && wrapper.size() == 1) {
            String name = (String) wrapper.keySet().iterator().next();
            Integer index = union.getIndexNamed(name);
            if (index != null && !Unions.isBareField(union, name)) {
                out.writeIndex(index);
                write(branches.get(index), wrapper.get(name), out);
                return;
            }
        }
        List<Schema> candidates = candidates(branches, Unions.kindOfValue(value));
        if (candidates.size() == 1) {
            out.writeIndex(union.getIndexNamed(candidates.get(0).getFullName()));
            write(candidates.get(0), value, out);
        } else {
            out.writeFixed(bestFit(union, candidates, value));
        }
    }

    /** Those of the value's kind, or else all, since a time may be given as a number and a number as text. */
    private static List<Schema> candidates(List<Schema> branches, Unions.Kind kind) {
        List<Schema> found = new ArrayList<>(2);
        for (Schema branch : branches) {
            if (Unions.kindOf(branch) == kind) {
                found.add(branch);
            }
        }
        return found.isEmpty()
                ? branches.stream()
                        .filter(branch -> branch.getType() != Schema.Type.NULL)
                        .toList()
                : found;
    }

    /** A number goes to the first branch that holds it, and text to a string. Between two records it won't guess. */
    private byte[] bestFit(Schema union, List<Schema> candidates, @Nullable Object value) throws IOException {
        byte[] best = null;
        for (Schema branch : candidates) {
            byte[] bytes;
            try {
                bytes = bytesOf(out -> {
                    out.writeIndex(union.getIndexNamed(branch.getFullName()));
                    write(branch, value, out);
                });
            } catch (Misfit e) {
                continue;
            }
            if (best != null && value instanceof Map) {
                throw new Misfit(
                        "it fits several branches of a union. Wrap it in an object whose one field is named after its branch");
            }
            best = best == null || (branch.getType() == Schema.Type.STRING && value instanceof String) ? bytes : best;
        }
        if (best == null) {
            throw Misfit.expected("one of "
                    + union.getTypes().stream().map(Schema::getFullName).toList());
        }
        return best;
    }

    private void writeArray(Schema item, List<?> items, Encoder out) throws IOException {
        out.writeArrayStart();
        out.setItemCount(items.size());
        for (Object each : items) {
            out.startItem();
            write(item, each, out);
        }
        out.writeArrayEnd();
    }

    private void writeMap(Schema value, Map<?, ?> entries, Encoder out) throws IOException {
        out.writeMapStart();
        out.setItemCount(entries.size());
        for (Map.Entry<?, ?> entry : entries.entrySet()) {
            out.startItem();
            out.writeString((String) entry.getKey());
            write(value, entry.getValue(), out);
        }
        out.writeMapEnd();
    }

    private int indexOf(Schema schema, String given) {
        String symbol = this == EXACT || schema.hasEnumSymbol(given) ? given : schema.getEnumDefault();
        if (symbol == null || !schema.hasEnumSymbol(symbol)) {
            throw Misfit.expected("a symbol of " + schema.getFullName());
        }
        return schema.getEnumOrdinal(symbol);
    }

    private static byte[] fixed(int size, byte[] bytes) {
        if (bytes.length != size) {
            throw Misfit.expected(size + " bytes");
        }
        return bytes;
    }
}
