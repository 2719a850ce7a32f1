package dev.eda.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** One address on loopback for several instances, which get its requests in turn. */
final class Balancer implements AutoCloseable {

    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicInteger turn = new AtomicInteger();
    private final List<Shops.Shop> instances;
    private volatile CompletableFuture<Boolean> gate = CompletableFuture.completedFuture(true);

    Balancer(Shops.Shop... instances) throws IOException {
        this.instances = List.of(instances);
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
        server.setExecutor(threads);
        server.createContext("/", this::forward);
        server.start();
    }

    String console(String page) {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/actuator/eda/console" + page;
    }

    /** Takes requests and leaves them unanswered, as a process does that has been stopped by a signal. */
    void freeze() {
        gate = new CompletableFuture<>();
    }

    void thaw() {
        gate.complete(true);
    }

    private void forward(HttpExchange exchange) throws IOException {
        try (exchange) {
            gate.join();
            byte[] body = exchange.getRequestBody().readAllBytes();
            Shops.Answer answer = instances
                    .get(turn.getAndIncrement() % instances.size())
                    .send(exchange.getRequestURI().toString(), request -> {
                        Stream.of("Accept", "Content-Type")
                                .filter(exchange.getRequestHeaders()::containsKey)
                                .forEach(name -> request.header(
                                        name, exchange.getRequestHeaders().getFirst(name)));
                        return request.method(
                                exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofByteArray(body));
                    });
            answer.headers()
                    .firstValue("Content-Type")
                    .ifPresent(type -> exchange.getResponseHeaders().add("Content-Type", type));
            exchange.sendResponseHeaders(answer.status(), 0);
            exchange.getResponseBody().write(answer.text().getBytes(UTF_8));
        }
    }

    @Override
    public void close() {
        thaw();
        server.stop(0);
        threads.shutdown();
    }
}
