package dev.eda.webhooks.intake;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.ByteArrayBuilder;
import tools.jackson.databind.json.JsonMapper;

/**
 * Checks and copies JSON token by token, leaving out redacted fields and noting the values at some dotted paths. No tree is
 * built, so a large body costs little more than its size, and numbers keep the digits that were sent.
 */
final class JsonCopier {

    static final int MAX_DEPTH = 200;

    /** A JSON object or array in UTF-8, and the text of the wanted paths that it has. */
    @SuppressWarnings("ArrayRecordComponent") // Bodies can be many megabytes.
    record Body(byte[] json, Map<String, String> values) {}

    /** The wanted paths, as a tree of their steps. */
    private static final class Step {
        final Map<String, Step> next = new HashMap<>();

        @Nullable
        String path;
    }

    static final JsonMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .build())
                    .build())
            .build();

    private static final Step UNWANTED = new Step();

    private final Step root = new Step();
    private final Set<String> redacted;

    JsonCopier(Stream<String> paths, Set<String> redacted) {
        this.redacted = redacted;
        paths.forEach(path -> {
            Step step = root;
            for (String name : path.split("\\.", -1)) {
                step = step.next.computeIfAbsent(name, unused -> new Step());
            }
            step.path = path;
        });
    }

    /**
     * Copies the object or array at whose start the parser stands.
     *
     * @param source the bytes that the parser reads, if it reads bytes
     */
    Body copy(JsonParser in, byte @Nullable [] source) {
        Map<String, String> values = new HashMap<>();
        // Only UTF-8 has byte offsets.
        int start = Math.toIntExact(in.currentTokenLocation().getByteOffset());
        if (source == null || start < 0) {
            return rewrite(in, values);
        }
        boolean redacts = walk(in, null, root, values);
        int end = Math.toIntExact(in.currentTokenLocation().getByteOffset()) + 1;
        if (!redacts) {
            // Cutting it out as it is costs far less than writing it anew.
            return new Body(end - start == source.length ? source : Arrays.copyOfRange(source, start, end), values);
        }
        try (JsonParser again = JSON.createParser(source, start, end - start)) {
            again.nextToken();
            return rewrite(again, values);
        }
    }

    private Body rewrite(JsonParser in, Map<String, String> values) {
        ByteArrayBuilder bytes = new ByteArrayBuilder();
        try (JsonGenerator out = JSON.createGenerator(bytes)) {
            walk(in, out, root, values);
        }
        return new Body(bytes.toByteArray(), values);
    }

    /** Returns whether it has met a redacted field. */
    private boolean walk(JsonParser in, @Nullable JsonGenerator out, Step step, Map<String, String> values) {
        boolean redacts = false;
        JsonToken token = in.currentToken();
        write(in, out);
        if (token == JsonToken.START_OBJECT) {
            for (String name = in.nextName(); name != null; name = in.nextName()) {
                if (redacted.contains(name)) {
                    in.nextToken();
                    in.skipChildren();
                    redacts = true;
                } else {
                    write(in, out);
                    in.nextToken();
                    redacts |= walk(in, out, step.next.getOrDefault(name, UNWANTED), values);
                }
            }
            write(in, out);
        } else if (token == JsonToken.START_ARRAY) {
            for (int index = 0; in.nextToken() != JsonToken.END_ARRAY; index++) {
                redacts |= walk(
                        in,
                        out,
                        step.next.isEmpty() ? UNWANTED : step.next.getOrDefault(Integer.toString(index), UNWANTED),
                        values);
            }
            write(in, out);
        } else {
            if (step.path != null && token != JsonToken.VALUE_NULL) {
                values.put(step.path, in.getString());
            }
            if (token == JsonToken.VALUE_NUMBER_FLOAT) {
                // Throws for an exponent that no listener could read.
                in.getDecimalValue();
            }
        }
        return redacts;
    }

    private static void write(JsonParser in, @Nullable JsonGenerator out) {
        if (out != null && in.currentToken().isNumeric()) {
            out.writeNumber(in.getString());
        } else if (out != null) {
            out.copyCurrentEvent(in);
        }
    }
}
