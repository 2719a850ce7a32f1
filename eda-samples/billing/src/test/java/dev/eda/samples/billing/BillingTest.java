package dev.eda.samples.billing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.eda.test.TestBus;
import dev.eda.webhooks.WebhookRequest;
import dev.eda.webhooks.test.WebhookSigner;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.YearMonth;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.RestClient;
import tools.jackson.databind.JsonNode;

@SpringBootTest(
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = {
            "spring.datasource.url=jdbc:h2:mem:billing;LOCK_TIMEOUT=10000",
            "eda.webhooks.outgoing.allowed-networks=127.0.0.1"
        })
class BillingTest {

    @Autowired
    TestBus bus;

    @Autowired
    Mailer mailer;

    @Autowired
    JdbcTemplate jdbc;

    @Autowired
    ApplicationContext context;

    @Value("http://127.0.0.1:${local.server.port}")
    String url;

    @AfterEach
    void empty() {
        jdbc.update("delete from invoice");
        jdbc.update("delete from customer");
        mailer.sent.clear();
    }

    @Test
    void aPaymentCancelsTheReminders() {
        JsonNode ids = subscribe("north", "ada@example.com");

        bus.advance(Duration.ofDays(4));
        pay("north", ids.get("invoice").asString());
        bus.advance(Duration.ofDays(7));

        assertThat(invoices("north").get(0).get("reminders").asInt()).isOne();
    }

    @Test
    void aBusinessNeitherSeesNorSettlesNorForgetsWhatIsAnothers() {
        JsonNode ids = subscribe("north", "ada@example.com");

        pay("south", ids.get("invoice").asString());
        assertThatThrownBy(() -> forget("south", ids)).isInstanceOf(HttpClientErrorException.NotFound.class);
        assertThatThrownBy(() ->
                        RestClient.create(url).get().uri("/invoices").retrieve().toBodilessEntity())
                .isInstanceOf(HttpClientErrorException.Unauthorized.class);
        bus.advance(Duration.ofDays(20));

        assertThat(invoices("south")).isEmpty();
        assertThat(invoices("north").get(0).get("paid").asBoolean()).isFalse();
        assertThat(mailer.sent)
                .contains("ada@example.com: Your invoice over 900 cents", "ada@example.com: Reminder 3")
                .doesNotContain("ada@example.com: Reminder 4");
    }

    @Test
    void eachMonthIsBilledOnce() {
        subscribe("north", "ada@example.com");
        subscribe("south", "bo@example.com");

        bus.advance(Duration.ofDays(63));

        for (String business : List.of("north", "south")) {
            List<YearMonth> months = invoices(business)
                    .valueStream()
                    .map(invoice -> YearMonth.parse(invoice.get("month").asString()))
                    .toList();
            assertThat(months)
                    .hasSizeBetween(3, 4)
                    .isEqualTo(Stream.iterate(months.get(0), month -> month.plusMonths(1))
                            .limit(months.size())
                            .toList());
        }
    }

    @Test
    void aForgottenCustomerGetsNoMailAndIsInNoTable() {
        JsonNode ids = subscribe("north", "ada@example.com");
        bus.awaitIdle();
        assertThat(dump()).contains("ada@example.com");

        forget("north", ids);
        assertThat(dump())
                .doesNotContain("ada@example.com", HexFormat.of().formatHex("ada@example.com".getBytes(UTF_8)));
        bus.advance(Duration.ofDays(40));

        assertThat(mailer.sent).containsExactly("ada@example.com: Your invoice over 900 cents");
        assertThat(invoices("north")).hasSize(1);
    }

    @Test
    void aBusinessRegistersAnEndpointAndSeesItsDeliveries() throws IOException {
        List<String> bodies = new CopyOnWriteArrayList<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                bodies.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                exchange.sendResponseHeaders(204, -1);
            }
        });
        server.start();
        try {
            String endpoint = "/endpoints/"
                    + as("north")
                            .post()
                            .uri("/endpoints")
                            .body(Map.of(
                                    "url",
                                    "http://127.0.0.1:" + server.getAddress().getPort(),
                                    "types",
                                    List.of("invoice.*")))
                            .retrieve()
                            .body(JsonNode.class)
                            .at("/endpoint/id")
                            .asString();
            subscribe("north", "ada@example.com");
            subscribe("south", "bo@example.com");
            bus.awaitIdle();

            assertThat(bodies)
                    .singleElement()
                    .asString()
                    .contains("invoice.issued")
                    .doesNotContain("example.com");
            assertThat(as("north")
                            .get()
                            .uri(endpoint + "/deliveries")
                            .retrieve()
                            .body(String.class))
                    .contains("DELIVERED");
            assertThat(as("south")
                            .get()
                            .uri(endpoint + "/deliveries")
                            .retrieve()
                            .body(String.class))
                    .isEqualTo("[]");
            as("north").delete().uri(endpoint).retrieve().toBodilessEntity();
        } finally {
            server.stop(0);
        }
    }

    private String dump() {
        return String.join("\n", jdbc.queryForList("script", String.class));
    }

    private JsonNode subscribe(String business, String email) {
        return as(business)
                .post()
                .uri("/customers")
                .body(Map.of("email", email, "monthlyCents", 900))
                .retrieve()
                .body(JsonNode.class);
    }

    private void forget(String business, JsonNode ids) {
        as(business)
                .delete()
                .uri("/customers/" + ids.get("customer").asString())
                .retrieve()
                .toBodilessEntity();
    }

    private JsonNode invoices(String business) {
        return as(business).get().uri("/invoices").retrieve().body(JsonNode.class);
    }

    /** The request is signed in as north, which must make no difference. */
    private void pay(String business, String invoiceId) {
        String body = """
            {"id": "evt_%s", "type": "payment_intent.succeeded",
             "data": {"object": {"amount_received": 900, "currency": "eur", "metadata": {"invoice_id": "%s"}}}}""".formatted(UUID.randomUUID(), invoiceId);
        WebhookRequest payment = WebhookSigner.of(context, "stripe")
                .secret("whsec_demo_" + business)
                .sign(url + "/webhooks/stripe?account=" + business, body);
        as("north")
                .post()
                .uri(payment.url())
                .headers(headers -> headers.addAll(payment.headers()))
                .body(payment.body())
                .retrieve()
                .toBodilessEntity();
        bus.awaitIdle();
    }

    private RestClient as(String business) {
        return RestClient.builder()
                .baseUrl(url)
                .defaultHeaders(headers -> headers.setBasicAuth(business, business + "-demo"))
                .build();
    }
}
