package dev.eda.avro;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * How a union looks in JSON. Its value stands by itself if that tells which branch it is of. Otherwise it is wrapped in an
 * object whose one field is named after the branch.
 */
final class Unions {

    /** What JSON can tell apart. */
    enum Kind {
        NULL,
        BOOLEAN,
        NUMBER,
        TEXT,
        ARRAY,
        OBJECT
    }

    private static final Map<Schema.Type, Set<Schema.Type>> PROMOTIONS = Map.of(
            Schema.Type.INT, Set.of(Schema.Type.LONG, Schema.Type.FLOAT, Schema.Type.DOUBLE),
            Schema.Type.LONG, Set.of(Schema.Type.FLOAT, Schema.Type.DOUBLE),
            Schema.Type.FLOAT, Set.of(Schema.Type.DOUBLE),
            Schema.Type.STRING, Set.of(Schema.Type.BYTES),
            Schema.Type.BYTES, Set.of(Schema.Type.STRING));

    private Unions() {}

    static boolean isWrapped(Schema union, Schema branch) {
        Kind kind = kindOf(branch);
        // A float that isn't finite is text.
        boolean mayBeText = branch.getType() == Schema.Type.FLOAT || branch.getType() == Schema.Type.DOUBLE;
        boolean isShared = union.getTypes().stream()
                        .map(Unions::kindOf)
                        .filter(other -> other == kind || (mayBeText && other == Kind.TEXT))
                        .count()
                > 1;
        // A bare map could look like a wrapper.
        return isShared
                || (branch.getType() == Schema.Type.MAP
                        && union.getTypes().stream()
                                        .filter(other -> kindOf(other) != Kind.NULL)
                                        .count()
                                > 1);
    }

    static Kind kindOf(Schema schema) {
        LogicalValues.Codec logical = LogicalValues.of(schema);
        return logical != null
                ? logical.kind()
                : switch (schema.getType()) {
                    case NULL -> Kind.NULL;
                    case BOOLEAN -> Kind.BOOLEAN;
                    case INT, LONG, FLOAT, DOUBLE -> Kind.NUMBER;
                    case STRING, BYTES, FIXED, ENUM -> Kind.TEXT;
                    case ARRAY -> Kind.ARRAY;
                    case RECORD, MAP, UNION -> Kind.OBJECT;
                };
    }

    static Kind kindOfValue(@Nullable Object value) {
        if (value == null) {
            return Kind.NULL;
        }
        if (value instanceof Map) {
            return Kind.OBJECT;
        }
        if (value instanceof List) {
            return Kind.ARRAY;
        }
        return value instanceof String ? Kind.TEXT : value instanceof Boolean ? Kind.BOOLEAN : Kind.NUMBER;
    }

    /** Which of a reader's schemas takes the writer's values, by Avro's rules, or null if none does. */
    static @Nullable Schema branchFor(Schema writer, List<Schema> readers) {
        return Stream.<Predicate<Schema>>of(
                        reader -> reader.getFullName().equals(writer.getFullName()),
                        reader -> reader.getType() == writer.getType() && isFormerName(reader, writer.getFullName()),
                        reader -> PROMOTIONS
                                .getOrDefault(writer.getType(), Set.of())
                                .contains(reader.getType()))
                .flatMap(test -> readers.stream().filter(test))
                .findFirst()
                .orElse(null);
    }

    /** Whether the name is an alias of a named type, or its name in another namespace. */
    private static boolean isFormerName(Schema schema, String name) {
        return switch (schema.getType()) {
            case RECORD, ENUM, FIXED ->
                schema.getAliases().contains(name)
                        || schema.getName().equals(name.substring(name.lastIndexOf('.') + 1));
            default -> false;
        };
    }

    /** Whether an object with only this field is more likely the union's one map or record than a wrapper. */
    static boolean isBareField(Schema union, String name) {
        return union.getTypes().stream()
                .filter(branch -> kindOf(branch) == Kind.OBJECT && !isWrapped(union, branch))
                .anyMatch(branch -> branch.getType() == Schema.Type.MAP || branch.getField(name) != null);
    }

    /** Whether the object wraps a record of another type. No field has a dot in its name, and most types have. */
    static boolean wrapsAnother(Map<?, ?> fields) {
        return fields.size() == 1
                && fields.keySet().iterator().next().toString().contains(".");
    }
}
