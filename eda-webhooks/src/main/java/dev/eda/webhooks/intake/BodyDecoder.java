package dev.eda.webhooks.intake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.EventSerializationException;
import dev.eda.codec.JsonText;
import dev.eda.webhooks.WebhookRequest;
import dev.eda.webhooks.intake.JsonCopier.Body;
import dev.eda.webhooks.provider.Endpoint;
import dev.eda.webhooks.provider.Trait;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.util.MultiValueMap;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.StreamConstraintsException;

/** Turns a verified body into the JSON of each event in it. */
final class BodyDecoder {

    /** Each element repeats the request's headers, so without a limit a small body could make a huge load. */
    private static final int MAX_EVENTS = 10_000;

    private final Endpoint endpoint;
    private final JsonCopier copier;

    BodyDecoder(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.copier = new JsonCopier(
                Stream.concat(endpoint.naming().fields(), Handshakes.FIELDS.stream()), endpoint.redacted());
    }

    List<Body> decode(WebhookRequest request) {
        boolean hasIdField = !endpoint.naming().id().fields().isEmpty();
        // The content encoding is never signed. Removing it mustn't hide a signed id, which would let a replay through.
        if (hasIdField && isGzip(request.body())) {
            throw invalid("The body is gzip, but its Content-Encoding doesn't say so.");
        }
        MediaType type = request.contentType();
        if (type != null && (type.getSubtype().equals("json") || "json".equals(type.getSubtypeSuffix()))) {
            return json(request.body(), () -> parser(request));
        }
        // The content type isn't signed either, and changing it mustn't hide that id.
        if (type == null || hasIdField) {
            try {
                return json(request.body(), () -> parser(request));
            } catch (Refusal refusal) {
                if (refusal.code() != Refusal.Code.PAYLOAD_INVALID) {
                    throw refusal;
                }
                return notJson(request);
            }
        }
        return notJson(request);
    }

    private static boolean isGzip(byte[] body) {
        return body.length >= 2 && body[0] == 0x1f && body[1] == (byte) 0x8b;
    }

    private List<Body> notJson(WebhookRequest request) {
        if (request.isForm()) {
            return form(request.form()
                    .orElseThrow(() -> invalid("The form has a malformed % escape, or isn't valid "
                            + request.charset().name() + ".")));
        }
        if (!endpoint.redacted().isEmpty()) {
            throw invalid("The body is neither JSON nor a form, so its credentials can't be taken out.");
        }
        return object(text(request.body(), request.charset())
                .map(raw -> Map.of("raw", raw))
                .orElseGet(() -> Map.of("rawBase64", Base64.getEncoder().encodeToString(request.body()))));
    }

    private List<Body> form(MultiValueMap<String, String> fields) {
        String wrapped = fields.getFirst("payload");
        if (wrapped != null && endpoint.traits().contains(Trait.JSON_IN_FORM)) {
            return json(null, () -> JsonCopier.JSON.createParser(wrapped));
        }
        Map<String, Object> flat = new LinkedHashMap<>();
        fields.forEach((name, values) -> flat.put(name, values.size() == 1 ? values.get(0) : values));
        return object(flat);
    }

    private List<Body> object(Map<String, ?> fields) {
        byte[] json = JsonCopier.JSON.writeValueAsBytes(fields);
        return json(json, () -> JsonCopier.JSON.createParser(json));
    }

    /**
     * From bytes, Jackson tells the UTF encodings apart itself, and skips a byte-order mark. Another charset is believed
     * only of bytes that aren't UTF-8, since clients name one by default and nobody signs it.
     */
    private static JsonParser parser(WebhookRequest request) {
        byte[] body = request.body();
        if (!request.charset().name().startsWith("UTF-") && text(body, UTF_8).isEmpty()) {
            return JsonCopier.JSON.createParser(
                    JsonText.decode(body, request.charset()).toString());
        }
        JsonParser parser = JsonCopier.JSON.createParser(body);
        // Only UTF-8 has byte offsets. Its strings are copied unread, so a listener would be the first to find a fault.
        if (parser.currentLocation().getByteOffset() >= 0) {
            JsonText.decode(body, UTF_8);
        }
        return parser;
    }

    private static Optional<String> text(byte[] bytes, Charset charset) {
        try {
            return Optional.of(JsonText.decode(bytes, charset).toString());
        } catch (EventSerializationException malformed) {
            return Optional.empty();
        }
    }

    /** Jackson's messages quote the body, so a refusal names only the place. */
    private List<Body> json(byte @Nullable [] bytes, Supplier<JsonParser> source) {
        try (JsonParser in = source.get()) {
            try {
                return bodies(in, bytes);
            } catch (StreamConstraintsException | NumberFormatException e) {
                throw invalid("The JSON nests deeper than " + JsonCopier.MAX_DEPTH
                        + " levels, or has an overlong number or name, at " + JsonText.placeOfToken(in) + ".");
            } catch (JacksonException e) {
                throw invalid("The body isn't well-formed JSON, at " + JsonText.placeOf(e, in) + ".");
            }
        } catch (EventSerializationException e) {
            throw invalid(e.getMessage() + ".");
        } catch (JacksonException e) {
            throw invalid("The body is in none of the encodings that JSON may have.");
        }
    }

    /** Other providers' arrays are one event, since an id in a header would make repeats of all elements but the first. */
    private List<Body> bodies(JsonParser in, byte @Nullable [] bytes) {
        JsonToken first = in.nextToken();
        if (first != JsonToken.START_OBJECT && first != JsonToken.START_ARRAY) {
            throw invalid("The body isn't a JSON object or array.");
        }
        List<Body> bodies = first == JsonToken.START_ARRAY && endpoint.traits().contains(Trait.ARRAY_OF_EVENTS)
                ? elements(in, bytes)
                : List.of(copier.copy(in, bytes));
        if (in.nextToken() != null) {
            throw invalid("More follows the body's JSON, at " + JsonText.placeOfToken(in) + ".");
        }
        return bodies;
    }

    private List<Body> elements(JsonParser in, byte @Nullable [] bytes) {
        List<Body> bodies = new ArrayList<>();
        while (in.nextToken() != JsonToken.END_ARRAY) {
            if (bodies.size() == MAX_EVENTS) {
                throw new Refusal(Refusal.Code.PAYLOAD_TOO_LARGE, "The body has more than " + MAX_EVENTS + " events.");
            }
            if (in.currentToken() != JsonToken.START_OBJECT) {
                throw invalid("The event at " + JsonText.placeOfToken(in) + " isn't a JSON object.");
            }
            bodies.add(copier.copy(in, bytes));
        }
        return bodies;
    }

    private static Refusal invalid(String detail) {
        return new Refusal(Refusal.Code.PAYLOAD_INVALID, detail);
    }
}
