package dev.eda.state.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.actuator.endpoint.EdaResource;
import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.springframework.util.MimeType;
import tools.jackson.databind.json.JsonMapper;

/** A resource in HAL. Its links are relative to the endpoint's {@code state}, so they work behind any proxy. */
final class Hal {

    private static final MimeType TYPE = new MimeType("application", "hal+json");

    private final Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    private final Map<String, Object> links = new LinkedHashMap<>();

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
        link("self", self);
    }

    Hal with(String name, @Nullable Object value) {
        fields.put(name, value);
        return this;
    }

    Hal link(String relation, @Nullable String href) {
        if (href != null) {
            links.put(relation, Map.of("href", href));
        }
        return this;
    }

    Hal links(String relation, Map<String, String> hrefByName) {
        links.put(
                relation,
                hrefByName.entrySet().stream()
                        .map(link -> Map.of("name", link.getKey(), "href", link.getValue()))
                        .toList());
        return this;
    }

    Map<String, @Nullable Object> fields() {
        return fields;
    }

    EdaResource.Content content() {
        return new EdaResource.Content(TYPE, JsonMapper.shared().writeValueAsBytes(fields));
    }
}
