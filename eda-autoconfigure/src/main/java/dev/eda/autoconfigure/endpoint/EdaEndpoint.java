package dev.eda.autoconfigure.endpoint;

import static java.util.Objects.requireNonNull;

import dev.eda.operate.Refused;
import java.security.Principal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.MimeTypeUtils;
import org.springframework.util.StringUtils;
import tools.jackson.databind.json.JsonMapper;

/**
 * {@code /actuator/eda}. It hands each request to the {@link EdaResource} of its path. Spring Boot takes a write only as
 * JSON, which no other site can make a browser send unless CORS is set up for it.
 */
@WebEndpoint(id = EdaEndpoint.ID, defaultAccess = Access.READ_ONLY)
public final class EdaEndpoint {

    public static final String ID = "eda";

    private static final Log log = LogFactory.getLog(EdaEndpoint.class);

    private final Supplier<List<EdaResource>> resources;
    private final EdaEndpointProperties properties;

    EdaEndpoint(Supplier<List<EdaResource>> resources, EdaEndpointProperties properties) {
        this.resources = resources;
        this.properties = properties;
    }

    @ReadOperation
    public WebEndpointResponse<byte[]> overview(SecurityContext user) {
        return serve(user, new String[] {OverviewResource.NAME}, Map.of(), EdaResource::read);
    }

    @ReadOperation(produces = {"application/json", "text/html", "text/css", "text/javascript"})
    public WebEndpointResponse<byte[]> read(
            SecurityContext user,
            @Selector(match = Selector.Match.ALL_REMAINING) String[] path,
            @Nullable String listener,
            @Nullable String exception,
            @Nullable String type,
            @Nullable String destination,
            @Nullable String key,
            @Nullable String header,
            @Nullable String from,
            @Nullable String until,
            @Nullable String id,
            @Nullable String correlation,
            @Nullable String after,
            @Nullable String limit) {
        return serve(
                user,
                path,
                given(
                        "listener",
                        listener,
                        "exception",
                        exception,
                        "type",
                        type,
                        "destination",
                        destination,
                        "key",
                        key,
                        "header",
                        header,
                        "from",
                        from,
                        "until",
                        until,
                        "id",
                        id,
                        "correlation",
                        correlation,
                        "after",
                        after,
                        "limit",
                        limit),
                EdaResource::read);
    }

    @WriteOperation
    public WebEndpointResponse<byte[]> write(
            SecurityContext user,
            @Selector(match = Selector.Match.ALL_REMAINING) String[] path,
            @Nullable String listener,
            @Nullable String exception,
            @Nullable String type,
            @Nullable String destination,
            @Nullable String key,
            @Nullable String header,
            @Nullable String from,
            @Nullable String until,
            @Nullable String id,
            @Nullable String all,
            @Nullable String group,
            @Nullable String time) {
        // A script's empty variable must not widen a filter.
        if (Stream.of(listener, exception, type, destination, key, header, from, until, id)
                .anyMatch(value -> value != null && value.isBlank())) {
            return error(400, "A field is empty. Give it a value, or leave it out.");
        }
        return serve(
                user,
                path,
                given(
                        "listener",
                        listener,
                        "exception",
                        exception,
                        "type",
                        type,
                        "destination",
                        destination,
                        "key",
                        key,
                        "header",
                        header,
                        "from",
                        from,
                        "until",
                        until,
                        "id",
                        id,
                        "all",
                        all,
                        "group",
                        group,
                        "time",
                        time),
                EdaResource::write);
    }

    private static Map<String, String> given(@Nullable String... namesAndValues) {
        Map<String, String> given = new HashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            String value = namesAndValues[i + 1];
            if (StringUtils.hasText(value)) {
                given.put(requireNonNull(namesAndValues[i]), value);
            }
        }
        return given;
    }

    private WebEndpointResponse<byte[]> serve(
            SecurityContext user,
            String[] path,
            Map<String, String> parameters,
            BiFunction<EdaResource, EdaRequest, @Nullable Object> method) {
        Principal principal = user.getPrincipal();
        String name = path.length == 0 || path[0].isEmpty() ? OverviewResource.NAME : path[0];
        EdaRequest request = new EdaRequest(
                Stream.of(path).skip(1).toList(),
                parameters,
                properties.showValues().isShown(user, properties.roles()),
                principal == null ? "an anonymous user" : principal.getName());
        try {
            Object result = resources.get().stream()
                    .filter(resource -> resource.name().equals(name))
                    .findFirst()
                    .map(resource -> method.apply(resource, request))
                    .orElse(null);
            if (result instanceof EdaResource.Content content) {
                return new WebEndpointResponse<>(content.bytes(), 200, content.type());
            }
            return result == null ? error(404, "There is no such thing here.") : json(200, result);
        } catch (IllegalArgumentException e) {
            return error(400, String.valueOf(e.getMessage()));
        } catch (Refused e) {
            return error(409, String.valueOf(e.getMessage()));
        } catch (RuntimeException e) {
            log.error("A request to the eda endpoint failed", e);
            return error(
                    503,
                    "It failed with "
                            + NestedExceptionUtils.getMostSpecificCause(e)
                                    .getClass()
                                    .getName() + ". The application's log has more.");
        }
    }

    private static WebEndpointResponse<byte[]> error(int status, String message) {
        return json(status, Map.of("error", message));
    }

    /** Not with the application's Jackson settings, which would rename the fields. */
    private static WebEndpointResponse<byte[]> json(int status, Object body) {
        return new WebEndpointResponse<>(
                JsonMapper.shared().writeValueAsBytes(body), status, MimeTypeUtils.APPLICATION_JSON);
    }
}
