package dev.eda.state.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.actuator.endpoint.EdaResource;
import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.MimeType;
import tools.jackson.databind.json.JsonMapper;

/** A resource in HAL. Its links are relative to the endpoint's {@code state}, so they work behind any proxy. */
final class Hal {

    private static final MimeType TYPE = new MimeType("application", "hal+json");

    private final Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    private final Map<String, Object> links = new LinkedHashMap<>();
    private final Map<String, List<?>> embedded = new LinkedHashMap<>();

    /** A link to {@code state} with these names and values; a null value is left out. */
    static String href(@Nullable String... parameters) {
        StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
        for (int i = 0; i < parameters.length; i += 2) {
            String value = parameters[i + 1];
            if (value != null) {
                query.add(parameters[i] + "=" + URLEncoder.encode(value, UTF_8));
            }
        }
        return StateResource.NAME + query;
    }

    Hal(String self) {
        fields.put("_links", links);
        link("self", Map.of("href", self));
    }

    Hal with(String name, @Nullable Object value) {
        fields.put(name, value);
        return this;
    }

    /** The target is one link object, or a list of them. */
    Hal link(String relation, Object target) {
        links.put(relation, target);
        return this;
    }

    /** Links to the next page if more than the limit have been found. */
    <T> Hal next(List<T> found, int limit, Function<T, String> hrefAfter) {
        return found.size() > limit ? link("next", Map.of("href", hrefAfter.apply(found.get(limit - 1)))) : this;
    }

    Hal embed(String relation, Stream<?> items) {
        embedded.put(
                relation,
                items.map(item -> item instanceof Hal resource ? resource.fields : item)
                        .toList());
        return with("_embedded", embedded);
    }

    EdaResource.Content content() {
        return new EdaResource.Content(TYPE, JsonMapper.shared().writeValueAsBytes(fields));
    }
}
