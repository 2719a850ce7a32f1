package dev.eda.webhooks.intake;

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
 * Copies JSON token by token, leaving out redacted fields and noting the values at some dotted paths. No tree is
 * built, so a large body costs little more than its size, and numbers keep the digits that were sent.
 */
final class JsonCopier {

    static final int MAX_DEPTH = 200;

    /** A JSON object in UTF-8, and the text of the wanted paths that it has. */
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

    /** Copies the object at whose start the parser stands. */
    Body copyObject(JsonParser in) {
        Map<String, String> values = new HashMap<>();
        ByteArrayBuilder bytes = new ByteArrayBuilder();
        try (JsonGenerator out = JSON.createGenerator(bytes)) {
            copy(in, out, root, values);
        }
        return new Body(bytes.toByteArray(), values);
    }

    private void copy(JsonParser in, JsonGenerator out, Step step, Map<String, String> values) {
        JsonToken token = in.currentToken();
        if (token == JsonToken.START_OBJECT) {
            out.writeStartObject();
            for (String name = in.nextName(); name != null; name = in.nextName()) {
                in.nextToken();
                if (redacted.contains(name)) {
                    in.skipChildren();
                } else {
                    out.writeName(name);
                    copy(in, out, step.next.getOrDefault(name, UNWANTED), values);
                }
            }
            out.writeEndObject();
        } else if (token == JsonToken.START_ARRAY) {
            out.writeStartArray();
            for (int index = 0; in.nextToken() != JsonToken.END_ARRAY; index++) {
                copy(
                        in,
                        out,
                        step.next.isEmpty() ? UNWANTED : step.next.getOrDefault(Integer.toString(index), UNWANTED),
                        values);
            }
            out.writeEndArray();
        } else {
            if (step.path != null && token != JsonToken.VALUE_NULL) {
                values.put(step.path, in.getString());
            }
            if (token.isNumeric()) {
                String digits = in.getString();
                if (digits.indexOf('e') >= 0 || digits.indexOf('E') >= 0) {
                    // Throws for an exponent that no listener could read.
                    in.getDecimalValue();
                }
                out.writeNumber(digits);
            } else {
                out.copyCurrentEvent(in);
            }
        }
    }
}
