package dev.eda.webhooks.outgoing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.standardwebhooks.Webhook;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.EdaOperations;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.EventScheduler;
import dev.eda.testbed.DatabaseServer;
import dev.eda.webhooks.WebhookRequest;
import dev.eda.webhooks.outgoing.WebhookAttempt.Outcome;
import dev.eda.webhooks.outgoing.WebhookDeliveries.Query;
import dev.eda.webhooks.verify.SchemeValidator;
import dev.eda.webhooks.verify.StandardWebhooks;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.HttpHeaders;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** One application on PostgreSQL, in which each test has a tenant of its own. */
class DeliveryTests {
    private static ConfigurableApplicationContext app;
    private static WebhookEndpoints endpoints;
    private static WebhookDeliveries deliveries;
    private static EventPublisher publisher;

    private final String tenant = "tenant-" + UUID.randomUUID();
    private Receiver receiver;

    @BeforeAll
    static void start() {
        app = Apps.start(
                DatabaseServer.postgres().newDatabase(),
                "eda.webhooks.outgoing.retry-schedule=50ms,50ms",
                "eda.webhooks.outgoing.timeout=2s");
        endpoints = app.getBean(WebhookEndpoints.class);
        deliveries = app.getBean(WebhookDeliveries.class);
        publisher = app.getBean(EventPublisher.class);
    }

    @AfterAll
    static void stop() {
        if (app != null) {
            app.close();
        }
    }

    @BeforeEach
    void enter() throws IOException {
        receiver = new Receiver();
        Apps.TENANT.set(tenant);
    }

    @AfterEach
    void leave() {
        endpoints.list().forEach(endpoint -> endpoints.delete(endpoint.id()));
        Apps.TENANT.remove();
        receiver.close();
        Apps.Heard heard = app.getBean(Apps.Heard.class);
        assertThat(heard.entered).allMatch(name -> name.startsWith("tenant-"));
        assertThat(heard.events).noneMatch(event -> event.destination().startsWith("eda-mailbox"));
    }

    private WebhookSettings settings() {
        return WebhookSettings.of(receiver.url(), "*");
    }

    private String create() {
        return endpoints.create(settings()).endpoint().id();
    }

    private List<WebhookAttempt> awaitLog(int count) {
        Apps.until(() -> deliveries.forTenant(tenant).list(Query.all()).size() >= count);
        return deliveries.list(Query.all());
    }

    private <T> T awaitNotice(String type, Class<T> as) {
        Supplier<Optional<EventEnvelope>> notice = () -> app.getBean(Apps.Heard.class).events.stream()
                .filter(event -> event.eventType().equals(type) && tenant.equals(event.tenant()))
                .findFirst();
        Apps.until(() -> notice.get().isPresent());
        return notice.get().orElseThrow().payloadAs(as);
    }

    @Test
    void theMakersLibraryVerifiesWhatHasCommitted() throws Exception {
        var created = endpoints.create(settings().withHeaders(Map.of("Authorization", "Bearer token")));
        app.getBean(TransactionTemplate.class).executeWithoutResult(status -> {
            publisher.publish(new Apps.Paid("ü", 1));
            status.setRollbackOnly();
        });
        publisher.publish(EventEnvelope.builder("invoices", "invoice.paid")
                .eventId("with.dot")
                .header("x-internal", "1")
                .payload(new Apps.Paid("ü", 2))
                .build());

        Receiver.Call call = receiver.awaitCall(1);
        new Webhook(created.secret()).verify(call.body(), call.headers());
        assertThat(call.body())
                .matches(
                        "\\{\"type\":\"invoice.paid\",\"timestamp\":\"20.*Z\",\"data\":\\{\"invoice\":\"ü\",\"number\":2}}");
        assertThat(call.header("webhook-id")).doesNotContain(".");
        assertThat(call.headers())
                .containsOnlyKeys(
                        "host",
                        "connection",
                        "content-length",
                        "content-type",
                        "user-agent",
                        "authorization",
                        "webhook-id",
                        "webhook-timestamp",
                        "webhook-signature");
        assertThat(awaitLog(1))
                .singleElement()
                .extracting(WebhookAttempt::outcome, WebhookAttempt::status, WebhookAttempt::eventId)
                .containsExactly(Outcome.DELIVERED, 200, "with.dot");
        assertThat(app.getBean(MeterRegistry.class)
                        .get("eda.webhooks.outgoing.attempts")
                        .tag("outcome", "delivered")
                        .timer()
                        .count())
                .isPositive();
        Apps.TENANT.remove();
        assertThat(app.getBean(JdbcTemplate.class)
                                .queryForList(
                                        "select convert_from(content, 'UTF8') from eda_outgoing_endpoint where content is not null",
                                        String.class)
                                .toString()
                        + created
                        + created.endpoint())
                .contains(created.endpoint().id())
                .doesNotContain(created.secret().substring(6), "Bearer", receiver.url());
        Apps.TENANT.set(tenant);
    }

    @Test
    void anEndpointGetsOnlyItsTenantsNewEventsOfAllowedTypes() throws IOException {
        publisher.publish(new Apps.Paid("a", 1));
        app.getBean(EventScheduler.class).schedule("later", Instant.now().plusMillis(2_500), new Apps.Paid("b", 6));
        String id = create();
        Apps.TENANT.remove();
        try (Receiver shared = new Receiver()) {
            String other = endpoints
                    .create(WebhookSettings.of(shared.url(), "invoice.paid"))
                    .endpoint()
                    .id();
            publisher.publish(new Apps.Paid("a", 2));
            Apps.TENANT.set("tenant-other");
            publisher.publish(new Apps.Paid("a", 3));
            assertThat(endpoints.find(id)).isEmpty();
            assertThatIllegalArgumentException().isThrownBy(() -> endpoints.delete(id));
            assertThatIllegalArgumentException().isThrownBy(() -> deliveries.sendTest(id));
            Apps.TENANT.set(tenant);
            publisher.publish(new Apps.Noted(4));
            publisher.publish(new Apps.Paid("a", 5));

            long attempt = awaitLog(2).get(0).id();
            assertThat(receiver.numbers()).containsExactlyInAnyOrder(5, 6);
            assertThat(shared.numbers()).containsExactly(2);
            assertThat(deliveries.forTenant("tenant-other").list(Query.all().endpoint(id)))
                    .isEmpty();
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> deliveries.forTenant("tenant-other").resend(attempt));
            Apps.TENANT.remove();
            endpoints.delete(other);
            Apps.TENANT.set(tenant);
        }
        assertThat(deliveries.sendPast(id, Instant.EPOCH, Instant.now())).isEqualTo(3);
        receiver.awaitCall(5);
        assertThat(receiver.numbers().subList(2, 5)).containsExactlyInAnyOrder(1, 5, 6);
        assertThat(receiver.calls.stream()
                        .map(call -> call.header("webhook-id"))
                        .distinct())
                .hasSize(3);
    }

    @Test
    void personalDataLeavesOnlyThroughTheMapperAndUntilItIsForgotten() {
        create();
        publisher.publish(new Apps.Sent("c1", "ann@example.com"));
        assertThat(receiver.awaitCall(1).data().toString()).isEqualTo("{\"customer\":\"c1\",\"email\":null}");
        awaitLog(1);

        publisher.publish(new Apps.Mapped("c1", "held@example.com", -1));
        publisher.publish(new Apps.Mapped("c1", "ann@example.com", 7));
        assertThat(receiver.awaitCall(2).data().toString()).isEqualTo("{\"to\":\"ann@example.com\"}");

        long attempt = awaitLog(2).get(0).id();
        app.getBean(EdaOperations.class).forget("c1");
        deliveries.resend(attempt);
        assertThat(receiver.awaitCall(3).data().toString()).isEqualTo("{\"to\":\"null\"}");
    }

    @Test
    void aSubjectWhoIsForgottenWhileTheMapperRunsStaysBehind() {
        create();
        publisher.publish(new Apps.Mapped(Apps.FORGOTTEN_MEANWHILE, "ann@example.com", 7));

        assertThat(awaitLog(1).get(0).outcome()).isEqualTo(Outcome.GIVEN_UP);
        assertThat(receiver.calls).isEmpty();
        assertThat(awaitNotice("eda.webhook.given-up", WebhookGivenUp.class).reason())
                .contains("forgotten");
    }

    @Test
    void theLogHidesTheEndpointsHeadersWhereAReplyQuotesThem() {
        String id = endpoints
                .create(settings().withHeaders(Map.of("Authorization", "Bearer 0123456789abcdef")))
                .endpoint()
                .id();
        // Without hiding, the log would end in the middle of the token.
        String start = "x".repeat(980);
        receiver.answer = (call, exchange) -> {
            exchange.sendResponseHeaders(401, 0);
            exchange.getResponseBody().write((start + call.header("authorization")).getBytes(UTF_8));
        };
        deliveries.sendTest(id);

        assertThat(awaitLog(1).get(0).reply()).isEqualTo(start + "Bearer ******");
    }

    @Test
    void theLogHidesTheUrlsTokensWhereAReplyQuotesThem() {
        String id = endpoints
                .create(settings().withUrl(receiver.url() + "/T0/pathToken1?sig=firstHalf%2FsecondHalf"))
                .endpoint()
                .id();
        receiver.answer = (call, exchange) -> {
            exchange.sendResponseHeaders(404, 0);
            URI url = exchange.getRequestURI();
            String reply = "Cannot POST " + url + " " + url.getPath().replace("/", "\\/") + " " + url.getQuery();
            exchange.getResponseBody().write(reply.getBytes(UTF_8));
        };

        deliveries.sendTest(id);

        assertThat(awaitLog(1).get(0).reply()).isEqualTo("Cannot POST ****** \\/hook\\/T0\\/****** sig=******/******");
    }

    @Test
    void aKeyWaitsForItsRetriesAndGoesOnAfterTheLast() {
        String id = create();
        receiver.answer = (call, exchange) ->
                Receiver.status(call.number() == 1 ? 500 : 204).to(call, exchange);
        publisher.publishAll(List.of(new Apps.Paid("a", 1), new Apps.Paid("a", 2)));

        assertThat(awaitLog(4))
                .extracting(WebhookAttempt::outcome)
                .containsExactly(Outcome.DELIVERED, Outcome.GIVEN_UP, Outcome.FAILED, Outcome.FAILED);
        assertThat(receiver.numbers()).containsExactly(1, 1, 1, 2);
        WebhookGivenUp notice = awaitNotice("eda.webhook.given-up", WebhookGivenUp.class);
        assertThat(notice.attempts()).isEqualTo(3);
        assertThat(app.getBean(DeadLetters.class).count(DeadLetterFilter.all())).isZero();
        List<WebhookAttempt> page =
                deliveries.list(Query.all().endpoint(id).failures().limit(2));
        assertThat(deliveries.list(Query.all().before(page.get(1).id())))
                .extracting(WebhookAttempt::number)
                .containsExactly(1);

        receiver.answer = Receiver.status(200);
        assertThat(deliveries.resendFailures(id, Instant.EPOCH)).isOne();
        assertThat(receiver.awaitCall(5).header("webhook-id")).isEqualTo(notice.webhookId());
        assertThat(deliveries.resendFailures(id, Instant.EPOCH)).isZero();
    }

    @Test
    void retryAfterPutsTheRetryOffUntilItIsResent() {
        String id = create();
        receiver.answer = (call, exchange) -> {
            exchange.getResponseHeaders().set("Retry-After", "3600");
            exchange.sendResponseHeaders(503, -1);
        };
        publisher.publish(new Apps.Paid("a", 1));
        awaitLog(1);
        JdbcTemplate sql = app.getBean(JdbcTemplate.class);
        Apps.until(() -> sql.queryForObject(
                        "select count(*) from eda_parked where tenant like ? and due_at > ?",
                        Long.class,
                        "%" + id,
                        System.currentTimeMillis() + 3_500_000)
                == 1);

        receiver.answer = Receiver.status(200);
        assertThat(deliveries.resendFailures(id, Instant.EPOCH)).isOne();
        assertThat(awaitLog(2).get(0))
                .extracting(WebhookAttempt::outcome, WebhookAttempt::number)
                .containsExactly(Outcome.DELIVERED, 2);
    }

    @Test
    void erasureReachesTheWebhooksThatWait() {
        String id = create();
        receiver.answer = (call, exchange) -> {
            exchange.getResponseHeaders().set("Retry-After", "3600");
            exchange.sendResponseHeaders(503, -1);
        };
        publisher.publishAll(List.of(new Apps.Paid("erased", 1), new Apps.Paid("kept", 2)));
        JdbcTemplate sql = app.getBean(JdbcTemplate.class);
        Function<String, List<String>> queued = table -> sql.queryForList(
                "select convert_from(body, 'UTF8') from " + table + " where event_key like ?", String.class, "%" + id);
        Apps.until(() -> queued.apply("eda_parked").size() == 2);

        app.getBean(EdaOperations.class)
                .erase("invoices", "erased")
                .completion()
                .join();

        for (String table : List.of("eda_log", "eda_parked")) {
            assertThat(queued.apply(table)).singleElement().asString().contains("kept");
        }
    }

    @Test
    void goneDisablesTheEndpoint() {
        String id = create();
        receiver.answer = Receiver.status(410);
        publisher.publishAll(List.of(new Apps.Paid("a", 1), new Apps.Paid("a", 2)));

        assertThat(awaitNotice("eda.webhook.endpoint-disabled", WebhookEndpointDisabled.class)
                        .endpointId())
                .isEqualTo(id);
        assertThat(awaitLog(2).get(0).error()).isEqualTo("The endpoint is disabled");
        assertThat(receiver.numbers()).containsExactly(1);
        assertThatIllegalArgumentException().isThrownBy(() -> deliveries.resendFailures(id, Instant.EPOCH));

        receiver.answer = Receiver.status(200);
        assertThat(endpoints.enable(id).enabled()).isTrue();
        deliveries.resendFailures(id, Instant.EPOCH);
        receiver.awaitCall(3);
        assertThat(receiver.numbers()).containsExactly(1, 1, 2);
    }

    @Test
    void aRedirectFailsAndAnEndlessReplyIsCutOff() {
        String id = create();
        receiver.answer = (call, exchange) -> {
            exchange.getResponseHeaders().set("Location", receiver.url() + "/moved");
            exchange.sendResponseHeaders(307, 0);
            while (true) {
                exchange.getResponseBody().write("\0é".repeat(500).getBytes(UTF_8));
            }
        };
        deliveries.sendTest(id);
        WebhookAttempt attempt = awaitLog(1).get(0);
        assertThat(attempt)
                .extracting(WebhookAttempt::outcome, WebhookAttempt::status)
                .containsExactly(Outcome.GIVEN_UP, 307);
        assertThat(attempt.reply()).hasSize(1_000).endsWith("é");
        assertThat(attempt.duration()).isLessThan(Duration.ofSeconds(2));
        assertThat(receiver.calls).hasSize(1);
    }

    @Test
    void endpointsThatHangHoldOneRequestEachAndDelayNoOther() throws IOException {
        try (Receiver hung = new Receiver()) {
            hung.answer = (call, exchange) -> new CountDownLatch(1).await();
            IntStream.range(0, 30).forEach(n -> endpoints.create(WebhookSettings.of(hung.url(), "*")));
            create();
            publisher.publishAll(IntStream.range(0, 20)
                    .mapToObj(n -> new Apps.Paid("k" + n, n))
                    .toList());
            receiver.awaitCall(20);
            hung.awaitCall(30);
            long ended = deliveries.list(Query.all().failures().limit(500)).size();
            assertThat(hung.calls.size()).isLessThanOrEqualTo(ended == 0 ? 30 : 60);

            Apps.until(() ->
                    deliveries.forTenant(tenant).list(Query.all().failures()).size() >= 30);
            assertThat(deliveries.list(Query.all().failures()))
                    .extracting(WebhookAttempt::error)
                    .containsOnly("There was no reply in time");
            publisher.publish(new Apps.Paid("later", 20));
            receiver.awaitCall(21);
        }
    }

    @Test
    void anEndpointKeepsToItsRate() {
        endpoints.create(settings().withRate("10 per second"));
        publisher.publishAll(
                IntStream.range(0, 8).mapToObj(n -> new Apps.Paid("k" + n, n)).toList());
        List<Instant> times =
                awaitLog(8).stream().map(WebhookAttempt::at).sorted().toList();
        assertThat(Duration.between(times.get(0), times.get(7))).isGreaterThan(Duration.ofMillis(450));
    }

    @Test
    void aRotationSignsWithBothSecretsForItsOverlap() throws Exception {
        var first = endpoints.create(settings());
        String id = first.endpoint().id();
        String second = endpoints.rotate(id).secret();
        deliveries.sendTest(id);
        Receiver.Call both = receiver.awaitCall(1);
        new Webhook(first.secret()).verify(both.body(), both.headers());
        new Webhook(second).verify(both.body(), both.headers());

        String third = endpoints.rotate(id, Duration.ZERO).secret();
        deliveries.sendTest(id);
        Receiver.Call one = receiver.awaitCall(2);
        new Webhook(third).verify(one.body(), one.headers());
        assertThat(one.header("webhook-signature")).doesNotContain(" ");
    }

    @Test
    void ed25519IsVerifiedWithThePublicKey() {
        var created = endpoints.create(settings().withSigning(WebhookSigning.ED25519));
        deliveries.sendTest(created.endpoint().id());
        Receiver.Call call = receiver.awaitCall(1);
        HttpHeaders headers = new HttpHeaders();
        call.headers().forEach(headers::addAll);
        assertThat(created.secret())
                .startsWith("whpk_")
                .isEqualTo(created.endpoint().publicKey());
        assertThat(new SchemeValidator(List.of(StandardWebhooks.ED25519))
                        .verify(new WebhookRequest("", headers, call.body().getBytes(UTF_8)), created.secret()))
                .isPresent();
    }

    @Test
    void badSettingsAreRefusedWithTheirCause() {
        Map<String, Runnable> refused = Map.of(
                "https://",
                () -> endpoints.create(settings().withUrl("ftp://127.0.0.1")),
                "'invoices.*'",
                () -> endpoints.create(settings().withTypes(List.of("invoices.*"))),
                "[",
                () -> endpoints.create(settings().withTypes(List.of("invoice.[a"))),
                "at least one",
                () -> endpoints.create(settings().withTypes(List.of())),
                "24 to 64 bytes",
                () -> endpoints.create(settings(), "whsec_c2hvcnQ="),
                "whsk_",
                () -> endpoints.create(settings().withSigning(WebhookSigning.ED25519), Apps.SECRET),
                "Webhook-Id can't",
                () -> endpoints.create(settings().withHeaders(Map.of("Webhook-Id", "1"))),
                "printable",
                () -> endpoints.create(settings().withHeaders(Map.of("A", "1\r\nB: 2"))),
                "a name and a value",
                () -> endpoints.create(settings().withHeaders(Collections.singletonMap("A", null))),
                "10/s",
                () -> endpoints.create(settings().withRate("fast")));
        refused.forEach((cause, call) ->
                assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(cause));
        assertThat(endpoints.list()).isEmpty();
    }
}
