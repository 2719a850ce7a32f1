package dev.eda.webhooks;

import static dev.eda.webhooks.TestApp.FORM;
import static dev.eda.webhooks.TestApp.newId;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;

class BodyTests extends OnBothStacks {

    @ParameterizedTest
    @CsvSource({
        "UTF-8,false,application/json",
        "UTF-8,true,application/json",
        "UTF-8,false,application/vnd.api+json",
        "UTF-8,true,",
        "UTF-16LE,true,application/json",
        "UTF-16BE,false,application/json;charset=UTF-16BE",
        "ISO-8859-1,false,application/json;charset=ISO-8859-1",
        "UTF-8,false,application/json;charset=utf-99",
        "UTF-8,false,APPLICATION/JSON; Charset=\"utf-8\"",
        "UTF-8,false,nonsense",
        "UTF-8,true,application/json;charset=ISO-8859-1",
        "UTF-8,false,application/json;charset=us-ascii"
    })
    void jsonIsReadInAnyEncoding(Charset charset, boolean mark, String type) {
        WebhookRequest request =
                app.signed("hmac", ((mark ? "\uFEFF" : "") + "{\r\n\"name\": \"Zoë\"\r\n}\r\n").getBytes(charset));
        request.headers().remove("Content-Type");

        assertThat(app.send(type == null ? request : request.withHeader("Content-Type", type))
                        .outcome())
                .isEqualTo("202");
        assertThat(app.body()).isEqualTo(Map.of("name", "Zoë"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"text/plain", FORM, "text/plain;charset=IBM037", "text/plain;charset=x-UTF-16LE-BOM"})
    void anotherContentTypeDoesNotHideASignedId(String type) {
        WebhookRequest request = app.signed("stripe", "{\"id\":\"" + newId() + "\"}");
        app.send(request);

        assertThat(app.send(request.withHeader("Content-Type", type)).outcome()).isEqualTo("200");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "[", "1", "null", "{", "{}{}", "{\"a\":01}", "{\"a\":[1,", "{\"a\":1e99999999999}"})
    void whatSaysItIsJsonMustBeAnObjectOrAnArray(String body) {
        assertThat(app.deliver("hmac", body).outcome()).isEqualTo("400 WEBHOOK_PAYLOAD_INVALID");
    }

    @Test
    void anArrayIsOneEvent() {
        WebhookRequest request = app.signed("custom", " [{\"n\":1.10,\"pin\":7},2]\n");

        assertThat(app.send(request).outcome()).isEqualTo("202");
        assertThat(app.event().payload().get("body")).isEqualTo(List.of(Map.of("n", new BigDecimal("1.10")), 2));
        assertThat(app.deliver("hmac", "[]").outcome()).isEqualTo("202");
        assertThat(app.event().payload().get("body")).isEqualTo(List.of());
    }

    @Test
    void anArraysIdAndTypeAreFoundByIndex() {
        WebhookRequest request = app.signed("batches", "[{\"id\":\"" + newId() + "\",\"type\":\"made\"},{}]");

        assertThat(app.send(request).outcome()).isEqualTo("202");
        assertThat(app.send(request).outcome()).isEqualTo("200");
        assertThat(app.event().eventType()).isEqualTo("webhook.batches.made");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "\"hush\" 1} | line 2, column 8",
                "\"hush\":1}{} | line 2, column 10",
                "\"hush\":1e99999999999} | line 2"
            })
    void aRefusalSaysWhereTheJsonIsMalformed(String secondLine, String place) {
        assertThat(app.deliver("hmac", "{\n" + secondLine).text())
                .contains(place)
                .doesNotContain("hush");
    }

    /** A stray byte, a cut sequence, an overlong one, a surrogate, and one beyond Unicode. */
    @ParameterizedTest
    @ValueSource(strings = {"ff", "c3", "c0af", "eda080", "f4908080"})
    void invalidUtf8IsRefusedAtOnce(String hex) {
        byte[] body = ("{\"a\":\"" + new String(HexFormat.of().parseHex(hex), ISO_8859_1) + "\"}").getBytes(ISO_8859_1);

        TestApp.Answer answer = app.send(app.signed("hmac", body));

        assertThat(answer.outcome()).isEqualTo("400 WEBHOOK_PAYLOAD_INVALID");
        assertThat(answer.text()).contains("valid UTF-8 at byte 6");
        assertThat(app.send(app.signed("hmac", body, "Content-Type", "application/json;charset=us-ascii"))
                        .text())
                .contains("valid US-ASCII at byte 6");
        assertThat(app.deliver("hmac", "a=" + hex.replaceAll("..", "%$0"), "Content-Type", FORM)
                        .text())
                .contains("WEBHOOK_PAYLOAD_INVALID", "valid UTF-8");
        assertThat(app.ears.heard).isEmpty();
    }

    @Test
    void nestingIsLimited() {
        IntFunction<String> nested = depth -> "{\"a\":".repeat(depth) + "1" + "}".repeat(depth);

        assertThat(app.deliver("hmac", nested.apply(200)).outcome()).isEqualTo("202");
        assertThat(app.deliver("hmac", nested.apply(201)).text()).contains("deeper than 200");
        assertThat(app.deliver("hmac", nested.apply(100_000)).outcome()).isEqualTo("400 WEBHOOK_PAYLOAD_INVALID");
    }

    @Test
    void numbersKeepTheirDigits() {
        app.deliver("hmac", "{\"a\":10.10,\"b\":0.12345678901234567890123,\"c\":123456789012345678901234567890}");

        assertThat(app.body())
                .isEqualTo(Map.of(
                        "a",
                        new BigDecimal("10.10"),
                        "b",
                        new BigDecimal("0.12345678901234567890123"),
                        "c",
                        new BigInteger("123456789012345678901234567890")));
    }

    @Test
    void textCutInTheMiddleOfAnEmojiIsTaken() {
        assertThat(app.deliver("hmac", "{\"a\":\"x\\ud83d\",\"b\":\"\\ud83d y\"}")
                        .outcome())
                .isEqualTo("202");
        assertThat(app.body()).isEqualTo(Map.of("a", "x" + (char) 0xd83d, "b", (char) 0xd83d + " y"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"hmac", "none"})
    void aFormSurvivesAFilterThatReadsIt(String provider) {
        assertThat(app.deliver(provider, "b=%2A+*&a=1&a=2&c", "Content-Type", FORM)
                        .outcome())
                .isEqualTo("202");
        assertThat(app.body()).isEqualTo(Map.of("b", "* *", "a", List.of("1", "2"), "c", ""));
        app.deliver(provider, "n=Zo%EB", "Content-Type", FORM + ";charset=ISO-8859-1");
        assertThat(app.body()).isEqualTo(Map.of("n", "Zoë"));
        assertThat(app.deliver(provider, "a=%zz", "Content-Type", FORM).outcome())
                .isEqualTo("400 WEBHOOK_PAYLOAD_INVALID");
    }

    @Test
    void anythingElseIsRaw() {
        String multipart = "--b\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n1\r\n--b--\r\n";
        app.deliver("hmac", multipart, "Content-Type", "multipart/form-data; boundary=b");
        assertThat(app.body()).isEqualTo(Map.of("raw", multipart));
        app.deliver("none", "<a>é</a>\r\n", "Content-Type", "text/xml");
        assertThat(app.body()).isEqualTo(Map.of("raw", "<a>é</a>\r\n"));
        app.send(app.signed("hmac", new byte[] {-1, 0, -2}, "Content-Type", "application/octet-stream"));
        assertThat(app.body()).isEqualTo(Map.of("rawBase64", "/wD+"));
    }

    @ParameterizedTest
    @CsvSource({"small,100", "medium,50000"})
    void theLimitIsExactHoweverTheBodyIsSent(String provider, int limit) {
        for (int extra = 0; extra <= 1; extra++) {
            String expected = extra == 0 ? "202" : "413 WEBHOOK_PAYLOAD_TOO_LARGE";
            WebhookRequest chunked = app.signed(provider, json(limit + extra));
            assertThat(app.send(
                                    chunked,
                                    http -> http.POST(HttpRequest.BodyPublishers.ofInputStream(
                                            () -> new ByteArrayInputStream(chunked.body()))))
                            .outcome())
                    .isEqualTo(expected);
            assertThat(app.deliver(provider, json(limit + extra)).outcome()).isEqualTo(expected);
        }
    }

    @Test
    void aSenderThatExpectsContinueIsServed() {
        assertThat(app.send(app.signed("hmac", json(70_000)), http -> http.expectContinue(true))
                        .outcome())
                .isEqualTo("202");
    }

    @ParameterizedTest
    @CsvSource({"hmac,1", "paddle,2", "meta,3", "shopify,10", "github,25"})
    void aDeclaredExcessIsRefusedUnread(String provider, int megabytes) throws IOException {
        try (Socket socket = begin(provider, "Content-Length: " + ((megabytes << 20) + 1) + "\r\n\r\n")) {
            assertThat(statusLine(socket)).startsWith("HTTP/1.1 413");
        }
        assertThat(app.deliver(provider, json(Math.min(3, megabytes) << 20)).status())
                .isIn(200, 202);
    }

    @Test
    void anEndlessBodyIsRefusedAsItArrives() throws IOException {
        try (Socket socket = begin("small", "Transfer-Encoding: chunked\r\n\r\n" + "5\r\nxxxxx\r\n".repeat(21))) {
            assertThat(statusLine(socket)).startsWith("HTTP/1.1 413");
        }
    }

    @Test
    void aBodyThatTheBusCannotCarryIsTooLarge() {
        assertThat(app.deliver("github", json(5 << 20)).outcome()).isEqualTo("413 WEBHOOK_PAYLOAD_TOO_LARGE");
    }

    @Test
    void aSenderThatHangsUpIsNoError(CapturedOutput output) throws IOException {
        try (Socket socket = begin("rolling", "Expect: 100-continue\r\nContent-Length: 50\r\n\r\n")) {
            assertThat(statusLine(socket)).startsWith("HTTP/1.1 100");
            socket.getOutputStream().write('{');
        }

        await().untilAsserted(() -> assertThat(output).contains("rolling with WEBHOOK_PAYLOAD_INVALID"));
        assertThat(output).doesNotContain("rolling couldn't be published");
    }

    private Socket begin(String provider, String rest) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), app.port());
        socket.setSoTimeout(10_000);
        socket.getOutputStream()
                .write(("POST /webhooks/" + provider + " HTTP/1.1\r\nHost: localhost\r\n" + rest).getBytes(UTF_8));
        return socket;
    }

    private static String statusLine(Socket socket) throws IOException {
        return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
    }

    private static String json(int bytes) {
        return "{\"a\":\"" + "x".repeat(bytes - 8) + "\"}";
    }
}
