package dev.eda.actuator.endpoint;

import dev.eda.operate.Refused;
import dev.eda.spi.Tenants;
import java.security.Principal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.regex.Pattern;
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
import org.springframework.util.Assert;
import org.springframework.util.MimeTypeUtils;
import tools.jackson.databind.json.JsonMapper;

/**
 * {@code /actuator/eda}. It hands each request to the {@link EdaResource} of its path. Spring Boot takes a write only as
 * JSON, which no other site can make a browser send unless CORS is set up for it.
 */
@WebEndpoint(id = EdaEndpoint.ID, defaultAccess = Access.READ_ONLY)
public final class EdaEndpoint {

    public static final String ID = "eda";

    private static final Log log = LogFactory.getLog(EdaEndpoint.class);

    /** These paths show or change all tenants at once. */
    private static final Pattern OF_ALL_TENANTS =
            Pattern.compile("(listeners|groups|flow|console/flow|catalog|webhooks|overview/history)(/.*)?");

    private final Supplier<List<EdaResource>> resources;
    private final Tenants tenants;
    private final EdaEndpointProperties properties;
    private final AtomicReference<Class<?>> lastFailure = new AtomicReference<>(Void.class);

    EdaEndpoint(Supplier<List<EdaResource>> resources, EdaEndpointProperties properties, Tenants tenants) {
        this.resources = resources;
        this.tenants = tenants;
        this.properties = properties;
    }

    @ReadOperation
    public WebEndpointResponse<byte[]> overview(SecurityContext user) {
        return serve(user, new String[] {OverviewResource.NAME}, Map.of(), EdaResource::read);
    }

    @ReadOperation(produces = {"application/json", "application/hal+json", "text/html", "text/css", "text/javascript"})
    public WebEndpointResponse<byte[]> read(
            SecurityContext user,
            @Selector(match = Selector.Match.ALL_REMAINING) String[] path,
            Map<String, ?> fields) {
        return serve(user, path, fields, EdaResource::read);
    }

    @WriteOperation
    public WebEndpointResponse<byte[]> write(
            SecurityContext user,
            @Selector(match = Selector.Match.ALL_REMAINING) String[] path,
            Map<String, ?> fields) {
        // A script's empty variable must not widen a filter.
        if (fields.values().stream()
                .anyMatch(value -> value == null || value.toString().isBlank())) {
            return error(400, "A field is empty. Give it a value, or leave it out.");
        }
        return serve(user, path, fields, EdaResource::write);
    }

    private static Map<String, String> given(Map<String, ?> fields) {
        Map<String, String> given = new HashMap<>();
        fields.forEach((name, value) -> {
            Assert.isTrue(value instanceof String, () -> "Give '" + name + "' once");
            if (!value.toString().isBlank()) {
                given.put(name, value.toString());
            }
        });
        return given;
    }

    private WebEndpointResponse<byte[]> serve(
            SecurityContext user,
            String[] path,
            Map<String, ?> fields,
            BiFunction<EdaResource, EdaRequest, @Nullable Object> method) {
        Principal principal = user.getPrincipal();
        String name = path.length == 0 || path[0].isEmpty() ? OverviewResource.NAME : path[0];
        List<String> below = Stream.of(path).skip(1).toList();
        try {
            String tenant = tenants.entered();
            if (tenant != null
                    && OF_ALL_TENANTS
                            .matcher(name + "/" + String.join("/", below))
                            .matches()) {
                throw new Refused("This is about all tenants, and the request is in the tenant " + tenant + ".");
            }
            EdaRequest request = new EdaRequest(
                    below,
                    given(fields),
                    properties.showValues().isShown(user, properties.roles()),
                    (principal == null ? "an anonymous user" : principal.getName())
                            + (tenant == null ? "" : " in tenant " + tenant));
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
            // An open console asks every few seconds, and would fill the log during an outage.
            if (!e.getClass().equals(lastFailure.getAndSet(e.getClass()))) {
                log.error("A request to the eda endpoint failed", e);
            } else {
                log.debug("Another request to the eda endpoint failed", e);
            }
            return error(
                    503,
                    "The request failed with "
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
