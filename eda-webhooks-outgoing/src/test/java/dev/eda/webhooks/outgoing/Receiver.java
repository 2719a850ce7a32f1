package dev.eda.webhooks.outgoing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A customer's server on the loopback interface. It answers 200 unless it is told otherwise. */
final class Receiver implements AutoCloseable {
    record Call(String path, Map<String, List<String>> headers, String body) {
        String header(String name) {
            return headers.containsKey(name) ? headers.get(name).get(0) : null;
        }

        JsonNode data() {
            return JsonMapper.shared().readTree(body).get("data");
        }

        int number() {
            return data().get("number").asInt();
        }
    }

    interface Answer {
        void to(Call call, HttpExchange exchange) throws Exception;
    }

    final List<Call> calls = new CopyOnWriteArrayList<>();
    volatile Answer answer = status(200);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;

    Receiver() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 500);
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            try (exchange) {
                Map<String, List<String>> headers = new HashMap<>();
                exchange.getRequestHeaders()
                        .forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), values));
                Call call = new Call(
                        exchange.getRequestURI().getPath(),
                        headers,
                        new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                Answer chosen = answer;
                calls.add(call);
                chosen.to(call, exchange);
            } catch (Exception e) {
                throw new IOException(e);
            }
        });
        server.start();
    }

    static Answer status(int code) {
        return (call, exchange) -> exchange.sendResponseHeaders(code, -1);
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/hook";
    }

    Call awaitCall(int count) {
        Apps.until(() -> calls.size() >= count);
        return calls.get(count - 1);
    }

    List<Integer> numbers() {
        return calls.stream().map(Call::number).toList();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
