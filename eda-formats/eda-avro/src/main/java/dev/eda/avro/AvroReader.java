package dev.eda.avro;

import static java.util.Objects.requireNonNullElse;

import dev.eda.registry.Json;
import dev.eda.registry.Misfit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.SerializableString;
import tools.jackson.core.io.SerializedString;

/**
 * Copies Avro's bytes to JSON, with all of the writer's fields. JSON doesn't say whether a text stands for bytes, nor which
 * branch of a union a value is of. So where the application has a schema of its own for the message, that decides both.
 */
final class AvroReader {

    interface Step {
        void copy(AvroInput in, JsonGenerator out) throws IOException;
    }

    private record Field(SerializableString name, Step value) {}

    /** By the writer's schema and then the reader's. A record may contain itself. */
    private final IdentityHashMap<Schema, IdentityHashMap<Schema, Step>> records = new IdentityHashMap<>();

    private AvroReader() {}

    static Step of(Schema writer, @Nullable Schema reader) {
        return new AvroReader().step(writer, reader != null ? reader : writer);
    }

    private Step step(Schema writer, Schema reader) {
        if (writer.isUnion()) {
            List<Step> branches = writer.getTypes().stream()
                    .map(branch -> branchStep(branch, reader))
                    .toList();
            return (in, out) -> branches.get(in.index(branches.size())).copy(in, out);
        }
        if (reader.isUnion()) {
            return branchStep(writer, reader);
        }
        return valueStep(
                writer,
                reader.getType() == writer.getType()
                        ? reader
                        : requireNonNullElse(Unions.branchFor(writer, List.of(reader)), writer));
    }

    /** For a value that is in a union to the writer or to the reader. */
    private Step branchStep(Schema writer, Schema reader) {
        Schema match = Unions.branchFor(writer, reader.isUnion() ? reader.getTypes() : List.of(reader));
        Step value = valueStep(writer, match != null ? match : writer);
        // What the reader has no branch for is wrapped too, so that it can't pass for one of those that it has.
        boolean wrapped = match != null
                ? reader.isUnion() && Unions.isWrapped(reader, match)
                : writer.getType() != Schema.Type.NULL;
        return wrapped
                ? record(
                        List.of(new Field(new SerializedString((match != null ? match : writer).getFullName()), value)))
                : value;
    }

    private Step valueStep(Schema writer, Schema reader) {
        return switch (writer.getType()) {
            case RECORD -> recordStep(writer, reader);
            case ARRAY -> array(step(writer.getElementType(), reader.getElementType()));
            case MAP -> map(step(writer.getValueType(), reader.getValueType()));
            case ENUM ->
                (in, out) -> out.writeString(writer.getEnumSymbols()
                        .get(in.index(writer.getEnumSymbols().size())));
            default -> scalar(isReadAs(writer, reader) ? reader : writer);
        };
    }

    /** Whether the same bytes mean something else to the reader. Between two logical types, the writer's says what they mean. */
    private static boolean isReadAs(Schema writer, Schema reader) {
        boolean sameEncoding = switch (reader.getType()) {
            case FLOAT, DOUBLE -> false;
            case FIXED -> writer.getFixedSize() == reader.getFixedSize();
            default -> true;
        };
        return sameEncoding && (writer.getLogicalType() == null || reader.getLogicalType() == null);
    }

    private static Step scalar(Schema schema) {
        LogicalValues.Codec logical = LogicalValues.of(schema);
        return logical != null
                ? logical.reader()
                : switch (schema.getType()) {
                    case BOOLEAN -> (in, out) -> out.writeBoolean(in.decoder.readBoolean());
                    case INT -> (in, out) -> out.writeNumber(in.decoder.readInt());
                    case LONG -> (in, out) -> out.writeNumber(in.decoder.readLong());
                    case FLOAT -> (in, out) -> Json.writeFloating(out, in.decoder.readFloat());
                    case DOUBLE -> (in, out) -> Json.writeFloating(out, in.decoder.readDouble());
                    case STRING -> (in, out) -> out.writeString(in.string());
                    case BYTES ->
                        (in, out) -> out.writeString(Base64.getEncoder().encodeToString(in.bytes()));
                    case FIXED ->
                        (in, out) ->
                                out.writeString(Base64.getEncoder().encodeToString(in.fixed(schema.getFixedSize())));
                    default -> (in, out) -> out.writeNull();
                };
    }

    private Step recordStep(Schema writer, Schema reader) {
        IdentityHashMap<Schema, Step> byReader = records.computeIfAbsent(writer, unused -> new IdentityHashMap<>());
        Step known = byReader.get(reader);
        if (known != null) {
            return known;
        }
        List<Field> fields = new ArrayList<>();
        Step step = record(fields);
        byReader.put(reader, step);
        for (Schema.Field field : writer.getFields()) {
            Schema.Field twin = reader.getFields().stream()
                    .filter(each ->
                            each.name().equals(field.name()) || each.aliases().contains(field.name()))
                    .findFirst()
                    .orElse(field);
            fields.add(new Field(new SerializedString(field.name()), step(field.schema(), twin.schema())));
        }
        return step;
    }

    private static Step record(List<Field> fields) {
        return (in, out) -> {
            out.writeStartObject();
            for (Field field : fields) {
                out.writeName(field.name());
                try {
                    field.value().copy(in, out);
                } catch (Misfit e) {
                    throw e.in(field.name().getValue());
                }
            }
            out.writeEndObject();
        };
    }

    private static Step array(Step item) {
        return (in, out) -> {
            out.writeStartArray();
            for (long count = in.decoder.readArrayStart(); count > 0; count = in.decoder.arrayNext()) {
                for (long i = 0; i < count; i++) {
                    item.copy(in, out);
                }
            }
            out.writeEndArray();
        };
    }

    private static Step map(Step value) {
        return (in, out) -> {
            out.writeStartObject();
            for (long count = in.decoder.readMapStart(); count > 0; count = in.decoder.mapNext()) {
                for (long i = 0; i < count; i++) {
                    out.writeName(in.string());
                    value.copy(in, out);
                }
            }
            out.writeEndObject();
        };
    }
}
