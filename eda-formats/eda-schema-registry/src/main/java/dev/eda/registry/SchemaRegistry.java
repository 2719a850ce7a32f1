package dev.eda.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.eda.EventSerializationException;
import dev.eda.transport.BodyFormat.Unavailable;
import dev.eda.workers.Workers;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The calls of Confluent's API that EDA needs. Each throws {@link Unavailable} unless the registry has given a clear answer.
 * Thread-safe.
 */
public final class SchemaRegistry {

    private static final String CONTENT_TYPE = "application/vnd.schemaregistry.v1+json";
    private static final JsonMapper JSON = JsonMapper.shared();

    /** After this time the next address is tried. Callers wait less, as {@link Lookups} says. */
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    /** Another schema that one needs, under the name by which it refers to that. */
    public record Reference(String name, String subject, int version) {}

    /** A schema as the registry has it. Its id and version are 0 where the answer has none. */
    public record Stored(int id, int version, String type, String text, List<Reference> references) {}

    private final List<String> addresses;
    private final @Nullable String authorization;
    private final boolean autoRegister;

    private final Workers workers;
    private final SingletonSupplier<HttpClient> http;
    private volatile int preferred;

    SchemaRegistry(SchemaRegistryProperties properties, @Nullable SSLContext tls, Workers workers) {
        this.addresses = properties.addresses();
        this.authorization = properties.authorization();
        this.autoRegister = properties.autoRegister();

        this.workers = workers;
        this.http = SingletonSupplier.of(() -> {
            HttpClient.Builder builder =
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT);
            return (tls == null ? builder : builder.sslContext(tls)).build();
        });
    }

    boolean isConfigured() {
        return !addresses.isEmpty();
    }

    Workers workers() {
        return workers;
    }

    /** The id is a number or a GUID. The query asks for a form of the schema's text. */
    Stored byId(Object id, String query) {
        return call((id instanceof UUID ? "/schemas/guids/" : "/schemas/ids/") + id + query, null)
                .orElseThrow(
                        () -> new EventSerializationException("The schema registry has no schema with the id " + id));
    }

    /** The version is a number or {@code latest}. */
    public Stored version(String subject, Object version, String query) {
        return call(path(subject) + "/versions/" + version + query, null)
                .orElseThrow(() -> new Unavailable(
                        "The schema registry has no version '" + version + "' of the subject " + subject));
    }

    /** Finds the schema under the subject first, which needs no right to write. */
    public Stored findOrRegister(String subject, String type, String text, List<Reference> references) {
        byte[] body = JSON.writeValueAsBytes(Map.of(
                "schemaType",
                type,
                "schema",
                text,
                "references",
                references.stream()
                        .map(each -> Map.of("name", each.name(), "subject", each.subject(), "version", each.version()))
                        .toList()));
        return call(path(subject), body)
                .or(() -> autoRegister
                        ? call(path(subject) + "/versions", body).flatMap(added -> call(path(subject), body))
                        : Optional.empty())
                .orElseThrow(() -> new Unavailable("The subject " + subject + " doesn't have the event's schema"
                        + (autoRegister ? " yet" : ", and eda.schema-registry.auto-register is false")));
    }

    private static String path(String subject) {
        return "/subjects/" + URLEncoder.encode(subject, UTF_8).replace("+", "%20");
    }

    private Optional<Stored> call(String path, byte @Nullable [] body) {
        int first = preferred;
        for (int tried = 1; ; tried++) {
            int index = (first + tried - 1) % addresses.size();
            try {
                Optional<Stored> answer = read(path, send(addresses.get(index), path, body));
                preferred = index;
                return answer;
            } catch (Unavailable e) {
                if (tried == addresses.size()) {
                    throw e;
                }
            }
        }
    }

    private HttpResponse<byte[]> send(String address, String path, byte @Nullable [] body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(address + path))
                .header("Accept", CONTENT_TYPE + ", application/json");
        if (authorization != null) {
            request.header("Authorization", authorization);
        }
        if (body != null) {
            request.header("Content-Type", CONTENT_TYPE).POST(HttpRequest.BodyPublishers.ofByteArray(body));
        }
        // A request's own time-out would end with the headers of the answer.
        CompletableFuture<HttpResponse<byte[]>> response =
                http.obtain().sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray());
        try {
            return response.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException | InterruptedException e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            response.cancel(true);
            throw new Unavailable(
                    "The schema registry at " + address + " can't be reached: " + requireNonNullElse(e.getCause(), e));
        }
    }

    /** Only the registry's own codes count, since a proxy or a wrong address answers 404 too. */
    private static Optional<Stored> read(String path, HttpResponse<byte[]> response) {
        JsonNode answer = jsonOf(response.body());
        int status = response.statusCode();
        int code = answer.path("error_code").asInt(0);
        if (status == 200 && (answer.has("schema") || answer.has("id"))) {
            return Optional.of(stored(answer));
        }
        if (status == 404 && code / 100 == 404) {
            return Optional.empty();
        }
        String message =
                StringUtils.truncate(answer.path("message").asString("").replaceAll("\\p{Cntrl}", " "), 500);
        if ((status == 409 && code != 0) || code == 42201) {
            throw new EventSerializationException("The schema registry refuses the event's schema at " + path + ": "
                    + message + ". If the topic has several types, set the destination's subject-strategy.");
        }
        throw new Unavailable(("The schema registry has answered " + path + " with " + status + " " + message).strip());
    }

    private static JsonNode jsonOf(byte[] body) {
        try {
            return JSON.readTree(body);
        } catch (JacksonException e) {
            return JSON.missingNode();
        }
    }

    private static Stored stored(JsonNode answer) {
        return new Stored(
                answer.path("id").asInt(0),
                answer.path("version").asInt(0),
                answer.hasNonNull("schemaType") ? answer.get("schemaType").asString() : "AVRO",
                answer.path("schema").asString(""),
                answer.path("references")
                        .valueStream()
                        .map(each -> new Reference(
                                each.path("name").asString(""),
                                each.path("subject").asString(""),
                                each.path("version").asInt(0)))
                        .toList());
    }
}
