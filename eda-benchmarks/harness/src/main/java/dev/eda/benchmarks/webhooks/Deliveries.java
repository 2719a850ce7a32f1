package dev.eda.benchmarks.webhooks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Random;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Stripe events of one size that differ only in their id. That comes last, so the rest is hashed once per round. */
public final class Deliveries {

    public static final String SECRET = "whsec_benchmark_only";

    static final long AMOUNT = 1999;
    static final String ID_PREFIX = "evt_";

    /** What the listeners read of a body. */
    public record StripeEvent(String id, Data data) {}

    public record Data(Intent object) {}

    public record Intent(String id, long amount, String currency) {}

    private final byte[] start;
    private final String secret;

    Deliveries(int bytes, String secret) {
        // Random text, since PostgreSQL would compress a repeated one to nothing.
        Random random = new Random(1);
        StringBuilder json = new StringBuilder("{\"object\":\"event\",\"api_version\":\"2025-12-15.clover\","
                + "\"created\":1767225600,\"livemode\":false,\"type\":\"payment_intent.succeeded\","
                + "\"data\":{\"object\":{\"id\":\"pi_1\",\"object\":\"payment_intent\",\"lines\":[{}");
        while (json.length() < bytes - 130) {
            json.append(",{\"id\":\"li_")
                    .append(HexFormat.of().toHexDigits(random.nextLong()))
                    .append("\",\"description\":\"Item ")
                    .append(random.nextInt(100_000))
                    .append("\",\"quantity\":1,\"taxable\":true,\"discount\":null}");
        }
        json.append("],\"amount\":" + AMOUNT + ",\"currency\":\"eur\",\"status\":\"succeeded\"}},\"id\":\"");
        this.start = json.toString().getBytes(UTF_8);
        this.secret = secret;
    }

    /** What every body starts with. */
    void writeStart(Path file) throws IOException {
        Files.write(file, start);
    }

    /** Writes a line for each id from the first on, signed now. */
    void sign(int first, int count, Path file) throws IOException {
        long now = Instant.now().getEpochSecond();
        try (Writer out = Files.newBufferedWriter(file)) {
            Mac shared = Mac.getInstance("HmacSHA256");
            shared.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"));
            shared.update((now + ".").getBytes(UTF_8));
            shared.update(start);
            for (int id = first; id < first + count; id++) {
                String end = ID_PREFIX + id + "\"}";
                byte[] signature = ((Mac) shared.clone()).doFinal(end.getBytes(UTF_8));
                out.write("t=" + now + ",v1=" + HexFormat.of().formatHex(signature) + " " + end + "\n");
            }
        } catch (GeneralSecurityException | CloneNotSupportedException e) {
            throw new IllegalStateException(e);
        }
    }
}
