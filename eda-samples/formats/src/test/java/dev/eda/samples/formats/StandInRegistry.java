package dev.eda.samples.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Serves the calls of Confluent's API that EDA makes, on loopback. An id is a schema's place in the list, from 1. */
final class StandInRegistry implements AutoCloseable {

    record Entry(String subject, String type, String text, List<Map<String, Object>> references) {}

    final List<Entry> entries = new CopyOnWriteArrayList<>();
    final AtomicInteger requests = new AtomicInteger();

    /** If set, every request gets this status and a page that isn't JSON. */
    volatile int failWith;

    volatile boolean refusesNewSchemas;
    volatile String requiredAuthorization;

    /** Requests wait for it. */
    volatile CompletableFuture<?> gate = CompletableFuture.completedFuture(true);

    private final HttpServer server;

    StandInRegistry() {
        this(null);
    }

    StandInRegistry(SSLContext tls) {
        try {
            InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
            server = tls == null ? HttpServer.create(address, 0) : HttpsServer.create(address, 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (server instanceof HttpsServer secure) {
            secure.setHttpsConfigurator(new HttpsConfigurator(tls));
        }
        server.createContext("/", this::serve);
        server.start();
    }

    String url() {
        return (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:"
                + server.getAddress().getPort();
    }

    int add(String subject, String type, String text) {
        return add(new Entry(subject, type, text, List.of()));
    }

    synchronized int add(Entry entry) {
        if (!entries.contains(entry)) {
            entries.add(entry);
        }
        return entries.indexOf(entry) + 1;
    }

    List<Entry> versionsOf(String subject) {
        return entries.stream().filter(entry -> entry.subject().equals(subject)).toList();
    }

    static byte[] frame(int id, byte[] rest) {
        return ByteBuffer.allocate(5 + rest.length)
                .put((byte) 0)
                .putInt(id)
                .put(rest)
                .array();
    }

    private void serve(HttpExchange exchange) throws IOException {
        requests.incrementAndGet();
        gate.join();
        String[] path = exchange.getRequestURI().getRawPath().substring(1).split("/", -1);
        String name = URLDecoder.decode(path[1], UTF_8);
        if (failWith != 0) {
            answer(exchange, failWith, "<html>Not today</html>");
        } else if (requiredAuthorization != null
                && !requiredAuthorization.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            answer(exchange, 401, Map.of("error_code", 401, "message", "Unauthorized"));
        } else if (path[0].equals("schemas")) {
            long id =
                    name.equals("guids") ? UUID.fromString(path[2]).getLeastSignificantBits() : Long.parseLong(path[2]);
            describe(exchange, id >= 1 && id <= entries.size() ? entries.get((int) id - 1) : null);
        } else if (path.length == 4) {
            List<Entry> versions = versionsOf(name);
            int version = path[3].equals("latest") ? versions.size() : Integer.parseInt(path[3]);
            describe(exchange, version >= 1 && version <= versions.size() ? versions.get(version - 1) : null);
        } else {
            post(exchange, name, path.length == 3);
        }
    }

    private void post(HttpExchange exchange, String subject, boolean registers) throws IOException {
        JsonNode body = JsonMapper.shared().readTree(exchange.getRequestBody());
        Entry entry = new Entry(
                subject,
                body.get("schemaType").asString(),
                body.get("schema").asString(),
                JsonMapper.shared().convertValue(body.get("references"), new TypeReference<>() {}));
        if (!registers) {
            describe(exchange, entries.contains(entry) ? entry : null);
        } else if (refusesNewSchemas) {
            answer(exchange, 409, Map.of("error_code", 40901, "message", "Incompatible with an earlier schema"));
        } else {
            answer(exchange, 200, Map.of("id", add(entry)));
        }
    }

    private void describe(HttpExchange exchange, Entry entry) throws IOException {
        if (entry == null) {
            answer(exchange, 404, Map.of("error_code", 40403, "message", "Schema not found"));
            return;
        }
        Map<String, Object> fields = new HashMap<>(Map.of(
                "id",
                entries.indexOf(entry) + 1,
                "version",
                versionsOf(entry.subject()).indexOf(entry) + 1,
                "schema",
                entry.text(),
                "references",
                entry.references()));
        if (!entry.type().equals("AVRO")) {
            fields.put("schemaType", entry.type());
        }
        answer(exchange, 200, fields);
    }

    private static void answer(HttpExchange exchange, int status, Object body) throws IOException {
        try (exchange) {
            byte[] bytes = body instanceof String page
                    ? page.getBytes(UTF_8)
                    : JsonMapper.shared().writeValueAsBytes(body);
            exchange.sendResponseHeaders(status, bytes.length);
            exchange.getResponseBody().write(bytes);
        }
    }

    @Override
    public void close() {
        gate.complete(null);
        server.stop(0);
    }
}
