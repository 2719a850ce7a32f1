package dev.eda.codec;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.EventSerializationException;
import dev.eda.Payload;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** Writes and compiles event classes in every style, with fields of every kind, and publishes an instance of each. */
class GeneratedShapesTests {

    private static final long SEED = Long.getLong("shapes.seed", 1);
    private static final int EVENTS = 200;

    /** A declared type, an expression of that type, and whether JSON can't keep it. */
    private record Value(String type, String expression, boolean lossy) {}

    private static final List<Value> LEAVES = List.of(
            new Value("String", "\" caf\\u00e9 \\n\"", false),
            new Value("String", "null", false),
            new Value("Long", "Long.MAX_VALUE", false),
            new Value("Double", "-0.0", false),
            new Value("Boolean", "false", false),
            new Value("BigDecimal", "new BigDecimal(\"10.50\")", false),
            new Value("UUID", "new UUID(3, 4)", false),
            new Value("DayOfWeek", "DayOfWeek.MONDAY", false),
            new Value("byte[]", "new byte[] {0, -1}", false),
            new Value("Instant", "Instant.ofEpochSecond(-5, 7)", false),
            new Value("Duration", "Duration.ofNanos(-1)", false),
            new Value("OffsetDateTime", "OffsetDateTime.parse(\"2027-03-01T00:30+09:00\")", false),
            new Value("ZonedDateTime", "ZonedDateTime.parse(\"2027-10-31T02:30+01:00[Europe/Paris]\")", false),
            new Value("Object", "\"text\"", false),
            new Value("Object", "5L", true),
            new Value("CharSequence", "new StringBuilder(\"a\")", true));

    private final Random random = new Random(SEED);
    private final StringBuilder declarations = new StringBuilder();
    private int classes;

    @Test
    void everyShapeArrivesEqualOrIsRefusedForAReason(@TempDir Path folder) throws Exception {
        List<Value> events =
                IntStream.range(0, EVENTS).mapToObj(i -> object(2, "")).toList();
        List<JsonMapper> mappers = List.of(
                JsonMapper.shared(),
                JsonMapper.builder()
                        .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                        .build());
        try (URLClassLoader loader = compile(folder, events)) {
            for (JsonMapper mapper : mappers) {
                Payloads payloads = new Payloads(mapper);
                payloads.expectReader(Object.class);
                for (int i = 0; i < EVENTS; i++) {
                    Object event =
                            loader.loadClass("Shapes").getMethod("event" + i).invoke(null);
                    // The second time, a class that has proved plain is no longer read back.
                    check(payloads, event, events.get(i));
                    check(payloads, event, events.get(i));
                }
            }
        }
        assertThat(events).anyMatch(Value::lossy).anyMatch(event -> !event.lossy());
    }

    private static void check(Payloads payloads, Object event, Value source) {
        String what = "-Dshapes.seed=" + SEED + ": " + source.expression();
        Payload inMemory;
        try {
            inMemory = payloads.capture(event);
        } catch (EventSerializationException refusal) {
            assertThat(source.lossy()).as("%s was refused: %s", what, refusal).isTrue();
            assertThat(refusal).as(what).hasMessageFindingMatch("someField|some_field");
            return;
        }
        for (Payload arrived : List.of(inMemory, payloads.ofJson(inMemory.toJson()))) {
            assertThat(arrived.as(event.getClass()))
                    .as(what)
                    .usingRecursiveComparison()
                    .isEqualTo(event);
        }
        assertThat(source.lossy()).as("%s was accepted", what).isFalse();
    }

    private Value value(int depth) {
        int kind = depth == 0 ? 0 : random.nextInt(12);
        if (kind < 6) {
            return LEAVES.get(random.nextInt(LEAVES.size()));
        }
        if (kind == 6) {
            return object(depth - 1, "");
        }
        if (kind == 7) {
            String sealed = "Sealed" + classes++;
            declarations.append("sealed interface %s {}\n".formatted(sealed));
            object(0, " implements " + sealed);
            Value member = object(depth - 1, " implements " + sealed);
            return new Value(sealed, member.expression(), member.lossy());
        }
        Value inner = value(depth - 1);
        String template = List.of(
                        "List<%1$s>|Collections.<%1$s>singletonList(%2$s)",
                        "Set<%1$s>|Collections.<%1$s>singleton(%2$s)",
                        "Map<String, %1$s>|Collections.<String, %1$s>singletonMap(\"k\", %2$s)",
                        "Optional<%1$s>|Optional.<%1$s>ofNullable(%2$s)")
                .get(inner.type().startsWith("Optional") ? 0 : kind - 8);
        String[] parts = template.formatted(inner.type(), inner.expression()).split("\\|", 2);
        return new Value(parts[0], parts[1], inner.lossy());
    }

    private Value object(int depth, String supertypes) {
        String name = "Class" + classes++;
        List<Value> fields = new ArrayList<>();
        for (int i = random.nextInt(3); i >= 0; i--) {
            fields.add(value(depth));
        }
        String parameters = each(fields, ", ", (type, n) -> type + " someField" + n);
        String privateFields = each(fields, "", (type, n) -> "private final %s someField%d;".formatted(type, n));
        String constructor = "%s(%s) {%s}"
                .formatted(
                        name,
                        parameters,
                        each(fields, "", (type, n) -> "this.someField%d = someField%1$d;".formatted(n)));
        String otherNames = "public %s(%s) {%s}"
                .formatted(
                        name,
                        each(fields, ", ", (type, n) -> type + " someField" + n) + ", Void unused",
                        each(fields, "", (type, n) -> "this.someField%d = someField%1$d;".formatted(n)));
        String getters =
                each(fields, "", (type, n) -> "public %s getSomeField%d() {return someField%2$d;}".formatted(type, n));
        String accessors =
                each(fields, "", (type, n) -> "public %s someField%d() {return someField%2$d;}".formatted(type, n));
        List<String> bodies = List.of(
                privateFields + "public " + constructor + getters,
                privateFields + constructor + getters,
                privateFields + "public " + constructor + accessors,
                privateFields + "private " + constructor + otherNames + accessors,
                privateFields + constructor,
                privateFields.replace("private ", "") + constructor,
                privateFields.replace(" final", "") + name + "() {}" + constructor + getters);
        int style = random.nextInt(bodies.size() + 3);
        declarations.append(
                style < bodies.size()
                        ? "static final class %s%s {%s}\n".formatted(name, supertypes, bodies.get(style))
                        : "record %s(%s)%s {}\n".formatted(name, parameters, supertypes));
        return new Value(
                name,
                "new %s(%s)"
                        .formatted(name, fields.stream().map(Value::expression).collect(joining(", "))),
                fields.stream().anyMatch(Value::lossy));
    }

    private static String each(List<Value> fields, String separator, BiFunction<String, Integer, String> text) {
        return IntStream.range(0, fields.size())
                .mapToObj(n -> text.apply(fields.get(n).type(), n))
                .collect(joining(separator));
    }

    private URLClassLoader compile(Path folder, List<Value> events) throws IOException {
        Path source = Files.writeString(
                folder.resolve("Shapes.java"),
                "import java.math.*; import java.time.*; import java.util.*;\npublic class Shapes {\n" + declarations
                        + IntStream.range(0, events.size())
                                .mapToObj(i -> "public static Object event%d() {return %s;}\n"
                                        .formatted(i, events.get(i).expression()))
                                .collect(joining())
                        + "}");
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-parameters", "-proc:none", source.toString()))
                .isZero();
        return new URLClassLoader(new URL[] {folder.toUri().toURL()});
    }
}
