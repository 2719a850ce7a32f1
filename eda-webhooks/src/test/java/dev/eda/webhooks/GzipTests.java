package dev.eda.webhooks;

import static dev.eda.webhooks.TestApp.newId;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GzipTests extends OnBothStacks {

    private static final String ENCODING = "Content-Encoding";

    /** The larger body goes through a temporary file both before and after it is inflated. */
    @ParameterizedTest
    @ValueSource(ints = {10, 100_000})
    void theSignatureMayCoverTheCompressedOrTheInflatedBytes(int size) throws IOException {
        byte[] noise = new byte[size];
        new Random(1).nextBytes(noise);
        String text = HexFormat.of().formatHex(noise);
        String json = "{\"a\":\"" + text + "\"}";

        assertThat(app.send(app.signed("hmac", gzip(json), ENCODING, "gzip")).outcome())
                .isEqualTo("202");
        assertThat(app.body()).isEqualTo(Map.of("a", text));
        assertThat(app.send(withBody(app.signed("hmac", json, ENCODING, "GZIP"), gzip(json)))
                        .outcome())
                .isEqualTo("202");
        assertThat(app.body()).isEqualTo(Map.of("a", text));
    }

    @Test
    void otherContentIsNotSigned() throws IOException {
        WebhookRequest forged = withBody(app.signed("hmac", "{\"a\":1}", ENCODING, "gzip"), gzip("{\"a\":2}"));

        assertThat(app.send(forged).outcome()).isEqualTo("401 WEBHOOK_SIGNATURE_INVALID");
    }

    @ParameterizedTest
    @CsvSource({"small,100", "medium,50000"})
    void theLimitHoldsForTheInflatedBody(String provider, int limit) throws IOException {
        String json = "{}" + " ".repeat(limit - 2);

        assertThat(app.send(app.signed(provider, gzip(json), ENCODING, "gzip")).outcome())
                .isEqualTo("202");
        assertThat(app.send(app.signed(provider, gzip(json + " "), ENCODING, "gzip"))
                        .outcome())
                .isEqualTo("413 WEBHOOK_PAYLOAD_TOO_LARGE");
    }

    @Test
    void aBodyThatIsNotWhatItDeclaresIsRefused() throws IOException {
        byte[] whole = gzip("{}");

        assertThat(app.deliver("hmac", "{}", ENCODING, "gzip").text()).contains("isn't valid gzip");
        assertThat(app.send(app.signed("hmac", Arrays.copyOf(whole, whole.length - 1), ENCODING, "gzip"))
                        .text())
                .contains("isn't valid gzip");
        assertThat(app.deliver("hmac", "{}", ENCODING, "br").text()).contains("is br, and only gzip is read");
        assertThat(app.ears.heard).isEmpty();
        assertThat(app.deliver("hmac", "{}", ENCODING, "identity").outcome()).isEqualTo("202");
    }

    @Test
    void removingTheEncodingDoesNotHideASignedId() throws IOException {
        WebhookRequest request =
                app.signed("stripe", gzip("{\"id\":\"" + newId() + "\"}"), "Content-Type", "text/plain");

        assertThat(app.send(request.withHeader(ENCODING, "gzip")).outcome()).isEqualTo("202");
        assertThat(app.send(request.withHeader(ENCODING, "gzip")).outcome()).isEqualTo("200");
        assertThat(app.send(request).text()).contains("WEBHOOK_PAYLOAD_INVALID", "Content-Encoding");
    }

    private static WebhookRequest withBody(WebhookRequest request, byte[] body) {
        return new WebhookRequest(request.url(), request.headers(), body);
    }

    private static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(bytes)) {
            gzip.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}
