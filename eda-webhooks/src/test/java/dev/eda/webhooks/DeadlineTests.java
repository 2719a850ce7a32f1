package dev.eda.webhooks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.testbed.DatabaseServer;
import dev.eda.webhooks.TestApp.Stack;
import jakarta.servlet.Filter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Neither a slow sender nor a slow database keeps a request waiting. */
class DeadlineTests {

    private final List<AutoCloseable> open = new ArrayList<>();

    @AfterEach
    void closeAll() throws Exception {
        while (!open.isEmpty()) {
            open.remove(open.size() - 1).close();
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = Stack.class,
            names = {"MVC", "WEBFLUX"})
    void refusesTricklesAndMeanwhileTakesQuickAndSteadySenders(Stack stack) throws IOException {
        TestApp app = start(TestApp.on(stack).with("eda.webhooks.body-timeout=6s"));
        assertThat(app.deliver("hmac", "{}").status()).isEqualTo(202);
        WebhookRequest large = app.signed("hmac", "{\"a\":\"" + "x".repeat(900_000) + "\"}");
        byte[] body = large.body();
        Socket steady = begin(large);
        steady.getOutputStream().write(body, 0, 100_000);
        AtomicInteger sent = new AtomicInteger(100_000);
        List<Socket> trickling = new ArrayList<>();
        for (int i = 0; i < 210; i++) {
            trickling.add(begin(large));
        }

        assertThat(app.deliver("hmac", "{}").status()).isEqualTo(202);
        assertThat(trickling)
                .allSatisfy(socket ->
                        assertThat(socket.getInputStream().available()).isZero());

        // Half of them send a byte now and then, and the others nothing.
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(250))
                .until(() -> {
                    steady.getOutputStream().write(body, sent.getAndAdd(6_000), 6_000);
                    int answered = 0;
                    for (int i = 0; i < trickling.size(); i++) {
                        if (trickling.get(i).getInputStream().available() > 0) {
                            answered++;
                        } else if (i % 2 == 0) {
                            trickling.get(i).getOutputStream().write('x');
                        }
                    }
                    return answered == trickling.size();
                });
        assertThat(trickling).allSatisfy(socket -> assertThat(statusOf(socket)).isEqualTo("HTTP/1.1 408"));
        // The read ends only once the server has closed the connection.
        assertThat(new String(trickling.get(1).getInputStream().readAllBytes(), UTF_8))
                .contains("WEBHOOK_BODY_TIMEOUT");

        steady.getOutputStream().write(body, sent.get(), body.length - sent.get());
        assertThat(statusOf(steady)).isEqualTo("HTTP/1.1 202");
        assertThat(app.ears.heard).hasSize(3);
    }

    @Test
    void refusesSoonWhileThePoolIsFullOrTheDatabaseDoesNotAnswer() throws Exception {
        TestApp app = start(TestApp.on(Stack.MVC)
                .with(
                        "spring.datasource.url=" + DatabaseServer.postgres().newDatabase(),
                        "spring.datasource.hikari.maximum-pool-size=10"));
        DataSource pool = app.context.getBean(DataSource.class);
        List<WebhookRequest> requests =
                Stream.generate(() -> app.signed("hmac", "{}")).limit(30).toList();

        // The deliveries that get a connection wait for this lock, and the others for the pool.
        try (Connection holder = pool.getConnection()) {
            holder.setAutoCommit(false);
            holder.createStatement().execute("lock table eda_webhook_receipt");
            List<CompletableFuture<TestApp.Answer>> answers =
                    requests.stream().map(app::sendInBackground).toList();
            await().atMost(Duration.ofSeconds(20)).until(() -> answers.stream().allMatch(CompletableFuture::isDone));
            assertThat(answers)
                    .allSatisfy(answer -> assertThat(answer.join().status()).isEqualTo(503));
            holder.rollback();
        }

        // A refused delivery may have been stored after all, and its retry is then a duplicate.
        assertThat(requests)
                .allSatisfy(request -> assertThat(app.send(request).status()).isIn(200, 202));
        await().atMost(Duration.ofSeconds(30)).until(() -> app.ears.heard.size() >= requests.size());
        assertThat(app.ears.heard).hasSameSizeAs(requests);
    }

    /** Such a filter is how an application authenticates this kind of provider, and it doesn't run for a second dispatch. */
    @Test
    void keepsAFiltersContextForALateBodyWithoutASignature() throws IOException {
        ThreadLocal<String> tenant = new ThreadLocal<>();
        CountDownLatch filtered = new CountDownLatch(1);
        Filter filter = (request, response, chain) -> {
            tenant.set("acme");
            filtered.countDown();
            try {
                chain.doFilter(request, response);
            } finally {
                tenant.remove();
            }
        };
        TestApp app = start(TestApp.on(Stack.MVC)
                .with("spring.mvc.servlet.load-on-startup=1")
                .provider("open", "validator=none")
                .bean("tenants", Filter.class, filter));
        List<String> seen = new CopyOnWriteArrayList<>();
        app.ears.first = event -> seen.add(tenant.get());
        WebhookRequest request = TestApp.request(app.url("open"), "{}", "Content-Type", "application/json");

        Socket sender = begin(request);
        await().until(() -> filtered.getCount() == 0);
        await().during(Duration.ofSeconds(1)).until(seen::isEmpty);
        sender.getOutputStream().write(request.body());

        assertThat(statusOf(sender)).isEqualTo("HTTP/1.1 202");
        assertThat(seen).containsExactly("acme");
    }

    private TestApp start(TestApp.Builder builder) {
        TestApp app = builder.provider("hmac", "secret=hush").start();
        open.add(app);
        return app;
    }

    /** Sends all of the request but its body. */
    private Socket begin(WebhookRequest request) throws IOException {
        URI url = URI.create(request.url());
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), url.getPort());
        open.add(socket);
        socket.setSoTimeout(20_000);
        StringBuilder head = new StringBuilder("POST " + url.getPath() + " HTTP/1.1\r\nHost: localhost\r\n");
        request.headers().forEach((name, values) -> head.append(name + ": " + values.get(0) + "\r\n"));
        head.append("Content-Length: " + request.body().length + "\r\n\r\n");
        socket.getOutputStream().write(head.toString().getBytes(UTF_8));
        return socket;
    }

    private static String statusOf(Socket socket) throws IOException {
        return new String(socket.getInputStream().readNBytes(12), UTF_8);
    }
}
