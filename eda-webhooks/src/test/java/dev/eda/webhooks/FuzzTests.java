package dev.eda.webhooks;

import static dev.eda.webhooks.Senders.SECRET;
import static dev.eda.webhooks.TestApp.FORM;
import static dev.eda.webhooks.TestApp.request;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.webhooks.TestApp.Stack;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;
import tools.jackson.databind.json.JsonMapper;

class FuzzTests {

    private static TestApp app;

    @BeforeContainer
    static void start() {
        app = Senders.configure(TestApp.on(Stack.NONE))
                .provider(
                        "keyed", "secret=" + SECRET, "key-field=id", "idempotency-field=id", "event-type-field=type+id")
                .start();
    }

    @AfterContainer
    static void stop() {
        app.close();
    }

    @Property(seed = "1", tries = 1500)
    void noHeaderPassesForASignature(
            @ForAll("providers") String provider, @ForAll("headers") String noise, @ForAll int choice) {
        WebhookRequest good = Senders.signer(app, provider).sign(app.url(provider), "{}");
        List<String> names = good.headers().headerNames().stream()
                .filter(name -> name.matches("(?i).*(signature|sha256|timestamp|gitlab-token).*"))
                .sorted()
                .toList();

        assertThat(app.send(good.withHeader(names.get(Math.floorMod(choice, names.size())), noise))
                        .outcome())
                .isEqualTo("401 WEBHOOK_SIGNATURE_INVALID");
    }

    @Property(seed = "2", tries = 500)
    void noChangedBodyPasses(@ForAll("providers") String provider, @ForAll int position, @ForAll byte mask) {
        // GitLab's token covers no body.
        Assume.that(mask != 0 && !provider.equals("gitlab"));
        WebhookRequest request = Senders.signer(app, provider).sign(app.url(provider), "{\"id\":\"a\",\"amount\":100}");
        request.body()[Math.floorMod(position, request.body().length)] ^= mask;

        assertThat(app.send(request).outcome()).isEqualTo("401 WEBHOOK_SIGNATURE_INVALID");
    }

    @Property(seed = "3", tries = 1000)
    void nothingUnsignedIsPublished(
            @ForAll("providers") String provider, @ForAll("bodies") String body, @ForAll("types") String type) {
        app.forget();
        WebhookRequest request = request(app.url(provider), body, "Content-Type", type, "X-Twilio-Signature", "AAAA");

        assertThat(app.send(request).status()).isIn(200, 401);
        assertThat(app.ears.heard).isEmpty();
    }

    @Property(seed = "4", tries = 4000)
    void anySignedBodyIsTakenOrCalledInvalid(
            @ForAll("decoders") String provider, @ForAll("bodies") String body, @ForAll("types") String type) {
        app.forget();
        WebhookRequest request =
                Senders.signer(app, provider).header("Content-Type", type).sign(app.url(provider), body);

        assertThat(app.send(request).outcome()).isIn("200", "202", "400 WEBHOOK_PAYLOAD_INVALID");
    }

    @Property(seed = "5", tries = 1000)
    void anyBytesAreTakenOrCalledInvalid(@ForAll byte[] body, @ForAll("types") String type) {
        app.forget();
        assertThat(app.send(app.signed("keyed", body, "Content-Type", type)).outcome())
                .isIn("200", "202", "400 WEBHOOK_PAYLOAD_INVALID");
    }

    @Property(seed = "6", tries = 300)
    void aFormsFieldArrivesAsItWasSent(@ForAll String name, @ForAll String value) {
        app.forget();
        app.deliver(
                "twilio", URLEncoder.encode(name, UTF_8) + "=" + URLEncoder.encode(value, UTF_8), "Content-Type", FORM);

        assertThat(app.body()).isEqualTo(Map.of(name, value));
    }

    @Property(seed = "7", tries = 1000)
    void whatIsTakenAsJsonCanBeRead(@ForAll @Size(max = 4) byte[] text) {
        app.forget();
        byte[] body = ("{\"a\":\"" + new String(text, ISO_8859_1) + "\"}").getBytes(ISO_8859_1);

        if (app.send(app.signed("keyed", body)).status() == 202) {
            assertThat(app.body()).isEqualTo(JsonMapper.shared().readValue(new String(body, UTF_8), Map.class));
        } else {
            assertThat(app.ears.heard).isEmpty();
        }
    }

    @Provide
    Arbitrary<String> providers() {
        return Arbitraries.of(Senders.ALL);
    }

    @Provide
    Arbitrary<String> decoders() {
        return Arbitraries.of("keyed", "none", "github", "slack", "sendgrid");
    }

    @Provide
    Arbitrary<String> headers() {
        return joined(
                "t=",
                "ts=",
                "v1=",
                "v0=",
                "h1=",
                "v1,",
                "v1a,",
                "sha256=",
                ",",
                ";",
                " ",
                "=",
                ":",
                "-",
                "00",
                "AAAA",
                "MAYCAQACAQA=",
                "é",
                "9223372036854775807",
                "1700000000",
                "2027-01-01T00:00:00Z",
                "0".repeat(64),
                "A".repeat(86) + "==");
    }

    @Provide
    Arbitrary<String> types() {
        return Combinators.combine(
                        Arbitraries.of("application/json", FORM, "text/plain", "*/*", "*/json", "a/+json", "/", ""),
                        Arbitraries.of(
                                "",
                                "",
                                ";",
                                ";charset=",
                                ";charset=\"",
                                ";charset=utf-16",
                                ";charset=latin1",
                                ";charset=x-JISAutoDetect",
                                ";charset=?",
                                ";q=9",
                                ", text/html"))
                .as(String::concat);
    }

    @Provide
    Arbitrary<String> bodies() {
        Arbitrary<String> text = joined(
                        "a", " ", "é", "😀", "\\ud83d", "\\ude00", "\\u0000", "\\n", "*", "x".repeat(300))
                .map(inside -> '"' + inside + '"');
        Arbitrary<String> value = Arbitraries.oneOf(
                text, joined("1", "0", "-", ".", "e", "999999999"), Arbitraries.of("null", "true", "[]", "{}"));
        Arbitrary<String> object = Combinators.combine(value, value, text)
                .as((id, type, name) -> "{\"id\":" + id + ",\"type\":" + type + "," + name + ":1}");
        return Arbitraries.oneOf(
                object,
                joined("{", "}", "[", "]", "\"id\"", "\"token\"", ":", ",", "1", "\"", "\0", "\uFEFF"),
                joined("payload=", "id=", "ssl_check=1", "&", "=", "%", "%7B", "%7D", "%ff", "%00", "%-1", "+", "é"));
    }

    private static Arbitrary<String> joined(String... pieces) {
        return Arbitraries.of(pieces).list().ofMaxSize(6).map(chosen -> String.join("", chosen));
    }
}
