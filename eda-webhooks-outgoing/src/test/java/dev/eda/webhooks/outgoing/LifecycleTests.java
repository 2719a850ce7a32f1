package dev.eda.webhooks.outgoing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.standardwebhooks.Webhook;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.EdaConfigurationException;
import dev.eda.EdaOperations;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.privacy.Secrets;
import dev.eda.testbed.DatabaseServer;
import dev.eda.webhooks.outgoing.WebhookDeliveries.Query;
import dev.eda.workers.EngineClock;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;

/** Starts, restarts and other applications, on the other databases. */
class LifecycleTests {
    private static final String P = "eda.webhooks.outgoing.";

    @EnableAutoConfiguration
    static class Plain {
        @Bean
        Apps.Heard heard() {
            return new Apps.Heard();
        }
    }

    private static String h2() {
        return "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1";
    }

    @Test
    void oneApplicationDeliversToAnothersEndpoint() {
        String in = "eda.webhooks.providers.";
        try (var shop = Apps.start(
                Plain.class,
                h2(),
                "spring.main.web-application-type=servlet",
                "server.address=127.0.0.1",
                "server.port=0",
                P + "types=",
                "eda.webhooks.enabled=true",
                in + "standard.validator=standard-webhooks",
                in + "standard.secret=" + Apps.SECRET,
                in + "firefly.secret=" + Apps.SECRET,
                in + "firefly.signature-header=X-Firefly-Signature",
                in + "firefly.timestamp-header=X-Firefly-Timestamp",
                in + "firefly.idempotency-header=X-Firefly-Delivery",
                in + "firefly.event-type-header=X-Firefly-Event")) {
            String url = "http://127.0.0.1:" + shop.getEnvironment().getProperty("local.server.port") + "/webhooks/";
            assertThat(shop.getBeanNamesForType(WebhookEndpoints.class)).isEmpty();
            try (var billing = Apps.start(
                    Plain.class,
                    h2(),
                    P + "endpoints.a.url=" + url + "standard",
                    P + "endpoints.a.secret=" + Apps.SECRET,
                    P + "endpoints.b.url=" + url + "firefly",
                    P + "endpoints.b.secret=" + Apps.SECRET,
                    P + "endpoints.b.signing=firefly")) {
                billing.getBean(EventPublisher.class).publish(new Apps.Sent("c1", "ann@example.com"));
                Queue<EventEnvelope> heard = shop.getBean(Apps.Heard.class).events;
                Apps.until(() -> heard.size() == 2);
                assertThat(heard).allSatisfy(event -> {
                    assertThat(event.eventType()).endsWith("invoice.sent");
                    assertThat(event.payload().toString()).contains("customer=c1", "email=null");
                });
                WebhookDeliveries deliveries = billing.getBean(WebhookDeliveries.class);
                Apps.until(() -> deliveries.list(Query.all()).size() == 2);
                deliveries.resend(deliveries.list(Query.all()).get(0).id());
                Apps.until(() -> deliveries.list(Query.all()).size() == 3);
            }
        }
    }

    @Test
    void instancesShareEndpointsThroughChangesOfPropertiesAndMasterKey() throws Exception {
        String database = DatabaseServer.mariadb().newDatabase();
        String newKey = "eda.master-key=" + Base64.getEncoder().encodeToString(new byte[32]);
        try (Receiver receiver = new Receiver();
                var first = Apps.start(
                        database,
                        "eda.consumers.enabled=false",
                        P + "endpoints.crm.url=" + receiver.url(),
                        P + "endpoints.crm.secret=" + Apps.SECRET)) {
            var created =
                    first.getBean(WebhookEndpoints.class).create(WebhookSettings.of(receiver.url(), "invoice.paid"));
            String id = created.endpoint().id();
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> first.getBean(WebhookEndpoints.class).delete("crm"));
            try (var second = Apps.start(
                    database, newKey, "eda.former-master-keys=" + Apps.MASTER_KEY, P + "retry-schedule=100ms,100ms")) {
                WebhookEndpoints endpoints = second.getBean(WebhookEndpoints.class);
                assertThat(endpoints.find("crm").orElseThrow().disabledReason()).contains("no longer");
                JdbcTemplate sql = second.getBean(JdbcTemplate.class);
                Apps.until(() -> sql.queryForObject(
                                "select cast(content as char) from eda_outgoing_endpoint where id = ?",
                                String.class,
                                id)
                        .contains(second.getBean(Secrets.class).currentPrefix()));

                endpoints.change(id, settings -> settings.withUrl(receiver.url() + "/v2"));
                receiver.answer = (request, exchange) -> {
                    if (receiver.calls.size() == 2) {
                        second.getBean(EngineClock.class).advance(Duration.ofDays(3));
                    }
                    exchange.sendResponseHeaders(500, -1);
                };
                first.getBean(EventPublisher.class).publish(new Apps.Paid("a", 1));
                Receiver.Call call = receiver.awaitCall(1);
                assertThat(call.path()).isEqualTo("/hook/v2");
                new Webhook(created.secret()).verify(call.body(), call.headers());
                Apps.until(() -> !first.getBean(WebhookEndpoints.class)
                        .find(id)
                        .orElseThrow()
                        .enabled());

                WebhookDeliveries deliveries = second.getBean(WebhookDeliveries.class);
                Apps.until(() -> deliveries.list(Query.all().endpoint(id)).size() == 3);
                receiver.answer = Receiver.status(200);
                endpoints.enable(id);
                assertThat(deliveries.resendFailures(id, Instant.EPOCH)).isOne();
                Apps.until(() -> deliveries.list(Query.all()).size() == 4);
                second.getBean(EdaOperations.class).erase("invoices", "a");
                Apps.until(() -> deliveries.list(Query.all()).isEmpty());

                deliveries.sendTest(id);
                Apps.until(() -> deliveries.list(Query.all()).size() == 1);
                second.getBean(EngineClock.class).advance(Duration.ofDays(15));
                Apps.until(() -> deliveries.list(Query.all()).isEmpty());
            }
        }
    }

    @Test
    void aBadEndpointInThePropertiesStopsTheStartWithoutShowingItsSecret() {
        assertThatThrownBy(() -> Apps.start(
                        Plain.class,
                        h2(),
                        P + "endpoints.crm.url=http://127.0.0.1/hook",
                        P + "endpoints.crm.secret=hunter2"))
                .rootCause()
                .isInstanceOf(EdaConfigurationException.class)
                .hasMessageContainingAll("endpoints.crm", "whsec_")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aTokenInAUrlReachesNoTableAndNoLog(CapturedOutput output) throws IOException {
        String token = "T0KEN4hook";
        try (Receiver receiver = new Receiver();
                var app = Apps.start(
                        Plain.class,
                        h2(),
                        P + "endpoints.crm.url=" + receiver.url() + "?key=" + token,
                        P + "endpoints.crm.secret=" + Apps.SECRET)) {
            WebhookEndpoints endpoints = app.getBean(WebhookEndpoints.class);
            endpoints.create(WebhookSettings.of(receiver.url() + "/" + token, "*"));
            receiver.answer = (call, exchange) -> {
                exchange.sendResponseHeaders(410, 0);
                exchange.getResponseBody()
                        .write(exchange.getRequestURI().toString().getBytes(UTF_8));
            };

            app.getBean(EventPublisher.class).publish(new Apps.Paid("a", 1));
            Apps.until(
                    () -> app.getBean(WebhookDeliveries.class).list(Query.all()).size() == 2);

            assertThat(endpoints.list())
                    .hasSize(2)
                    .allMatch(endpoint -> endpoint.url().endsWith(token));
            String dump = app.getBean(JdbcTemplate.class)
                    .queryForList("script", String.class)
                    .toString();
            assertThat(dump + output.getAll() + endpoints.list())
                    .contains(HexFormat.of().formatHex("127.0.0.1".getBytes(UTF_8)))
                    .doesNotContain(token, HexFormat.of().formatHex(token.getBytes(UTF_8)));
        }
    }

    @Test
    void anEndpointWhoseMasterKeyIsLostCanBeListedAndDeleted() {
        String database = h2();
        try (var app = Apps.start(Plain.class, database)) {
            app.getBean(WebhookEndpoints.class).create(WebhookSettings.of("http://127.0.0.1/never-called", "*"));
        }
        try (var app = Apps.start(
                Plain.class, database, "eda.master-key=" + Base64.getEncoder().encodeToString(new byte[32]))) {
            WebhookEndpoints endpoints = app.getBean(WebhookEndpoints.class);
            WebhookEndpoint lost = endpoints.list().get(0);

            assertThat(lost.url()).isEqualTo("127.0.0.1/<unknown>");
            assertThat(endpoints.disable(lost.id()).enabled()).isFalse();
            endpoints.delete(lost.id());
            assertThat(endpoints.list()).isEmpty();
        }
    }

    @Test
    void itAlsoSendsAndRetriesOnMemory() throws IOException {
        try (Receiver receiver = new Receiver();
                var app = Apps.start(Plain.class, h2(), "eda.provider=memory", P + "retry-schedule=10ms")) {
            app.getBean(WebhookEndpoints.class).create(WebhookSettings.of(receiver.url(), "*"));
            receiver.answer = Receiver.status(500);
            app.getBean(EventPublisher.class).publishAll(List.of(new Apps.Paid("a", 1), new Apps.Paid("a", 2)));
            Apps.until(
                    () -> app.getBean(WebhookDeliveries.class).list(Query.all()).size() == 4);
            assertThat(receiver.numbers()).containsExactly(1, 1, 2, 2);
        }
    }

    @Test
    void duringADeployCredentialsGoOnlyToTheUrlThatTheyWereGivenWith() throws IOException {
        String database = h2();
        String crm = P + "endpoints.crm.";
        try (Receiver receiver = new Receiver();
                var old = Apps.start(
                        Plain.class,
                        database,
                        crm + "url=" + receiver.url() + "/old",
                        crm + "secret=" + Apps.SECRET,
                        crm + "headers.Authorization=old");
                var next = Apps.start(
                        Plain.class,
                        database,
                        "eda.consumers.enabled=false",
                        crm + "url=" + receiver.url() + "/new",
                        crm + "secret=" + Apps.SECRET,
                        crm + "headers.Authorization=new")) {
            old.getBean(EventPublisher.class).publish(new Apps.Paid("a", 1));

            Receiver.Call call = receiver.awaitCall(1);
            assertThat(call.header("authorization")).isEqualTo("old");
            assertThat(call.path()).isEqualTo("/hook/old");
            assertThat(next.getBean(WebhookEndpoints.class)
                            .find("crm")
                            .orElseThrow()
                            .url())
                    .endsWith("/new");
        }
    }

    @Test
    void anEndpointInThePropertiesIsDisabledOnlyOnceNoInstanceHasIt() throws IOException {
        String database = h2();
        try (Receiver receiver = new Receiver();
                var next = Apps.start(
                        Plain.class,
                        database,
                        P + "endpoints.crm.url=" + receiver.url(),
                        P + "endpoints.crm.secret=" + Apps.SECRET);
                var old = Apps.start(Plain.class, database)) {
            WebhookEndpoints endpoints = old.getBean(WebhookEndpoints.class);
            assertThat(endpoints.find("crm").orElseThrow().enabled()).isTrue();
            IntStream.range(0, 32)
                    .forEach(n -> old.getBean(EventPublisher.class).publish(new Apps.Paid("k" + n, n)));
            receiver.awaitCall(1);

            next.close();
            old.getBean(JdbcTemplate.class)
                    .update("update eda_relay set expires_at = 0 where application like 'webhook-endpoint:%'");
            Apps.until(() -> !endpoints.find("crm").orElseThrow().enabled());
            assertThat(old.getBean(DeadLetters.class).count(DeadLetterFilter.all()))
                    .isZero();
        }
    }
}
