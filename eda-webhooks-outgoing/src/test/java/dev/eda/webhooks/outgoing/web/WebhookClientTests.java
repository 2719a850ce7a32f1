package dev.eda.webhooks.outgoing.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.eda.webhooks.WebhookRequest;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Workers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLContext;
import org.apache.hc.core5.ssl.SSLContexts;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.http.HttpHeaders;

class WebhookClientTests {
    private static Reply post(String scheme, ServerSocket server, String... allowed) {
        return post(scheme + "://127.0.0.1:" + server.getLocalPort(), Duration.ofMillis(500), allowed);
    }

    private static Reply post(String url, Duration timeout, String... allowed) {
        try (Workers workers = new Workers(new EngineClock());
                WebhookClient client = new WebhookClient(new Networks(List.of(allowed)), timeout, 1, workers)) {
            return client.post(new WebhookRequest(url, new HttpHeaders(), new byte[0]), List.of());
        }
    }

    @Test
    void theAddressIsJudgedWhenItIsUsed() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(post("https", server).error()).isEqualTo("The host has no public address");
            assertThat(post("http", server).error()).contains("HTTPS");
        }
    }

    @Test
    void aReplyThatTricklesInRunsOutOfTime() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            CompletableFuture<Reply> reply = CompletableFuture.supplyAsync(() -> post("http", server, "127.0.0.1"));
            try (Socket socket = server.accept()) {
                assertThatThrownBy(() -> {
                            socket.getOutputStream().write("HTTP/1.1 200 OK\r\nSlow: ".getBytes(UTF_8));
                            for (int i = 0; i < 500; i++) {
                                socket.getOutputStream().write('a');
                                Thread.sleep(20);
                            }
                        })
                        .isInstanceOf(IOException.class);
            }
            assertThat(reply.get().error()).isEqualTo("There was no reply in time");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"120|120", "Thu, 01 Jan 1970 00:01:00 GMT|60", "99999999999999999999|86400", "-5|0", "soon|0"})
    void retryAfterIsSecondsOrADate(String header, long seconds) {
        assertThat(new Reply(429, "", header, null).wantedDelay(Instant.EPOCH)).hasSeconds(seconds);
    }

    @Test
    void httpsNeedsACertificateThatTheJvmTrusts(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("server.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=test",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-storepass",
                        "secret",
                        "-keystore",
                        file.toString())
                .start();
        assertThat(keytool.waitFor()).isZero();
        char[] password = "secret".toCharArray();
        SSLContext own = SSLContexts.custom()
                .loadKeyMaterial(file, password, password)
                .loadTrustMaterial(file, password)
                .build();
        HttpsServer server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(own));
        server.createContext("/", exchange -> exchange.sendResponseHeaders(204, -1));
        server.start();
        SSLContext usual = SSLContext.getDefault();
        String url = "https://127.0.0.1:" + server.getAddress().getPort();
        try {
            assertThat(post(url, Duration.ofSeconds(30), "127.0.0.1").error()).contains("certificate");
            SSLContext.setDefault(own);
            assertThat(post(url, Duration.ofSeconds(30), "127.0.0.1").status()).isEqualTo(204);
        } finally {
            SSLContext.setDefault(usual);
            server.stop(0);
        }
    }
}
