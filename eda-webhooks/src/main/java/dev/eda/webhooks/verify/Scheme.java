package dev.eda.webhooks.verify;

import dev.eda.webhooks.WebhookRequest;
import dev.eda.webhooks.WebhookValidator;
import java.security.GeneralSecurityException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * One way of signing.
 *
 * @param secretPrefix it is for secrets that start with this; a provider's first scheme that is gets the secret
 */
public record Scheme(String secretPrefix, Layout layout, Content content, Algorithm algorithm, Encoding encoding) {

    /** Seconds reach this in the year 5138, and milliseconds passed it in 1973. */
    private static final long FIRST_MILLISECONDS = 100_000_000_000L;

    public static Scheme of(Layout layout, Content content, Algorithm algorithm, Encoding encoding) {
        return new Scheme("", layout, content, algorithm, encoding);
    }

    public Scheme forSecrets(String prefix) {
        return new Scheme(prefix, layout, content, algorithm, encoding);
    }

    Optional<WebhookValidator.Verified> verify(WebhookRequest request, String secret) throws GeneralSecurityException {
        List<byte[]> signatures = layout.signatures(request)
                .flatMap(text -> encoding.decode(text).stream())
                .toList();
        String timestamp = layout.timestamp(request).orElse("");
        Instant signedAt = instant(timestamp);
        if (signatures.isEmpty() || (layout.hasTimestamp() && signedAt == null)) {
            return Optional.empty();
        }
        for (List<byte[]> candidate : content.candidates(request, timestamp)) {
            if (algorithm.verifies(candidate, signatures, secret)) {
                return Optional.of(new WebhookValidator.Verified(signedAt, candidate));
            }
        }
        return Optional.empty();
    }

    /** Signs with each secret. Several need a layout that lists its signatures. */
    public WebhookRequest sign(WebhookRequest given, List<String> secrets, Instant time)
            throws GeneralSecurityException {
        WebhookRequest request = content.prepare(given);
        String timestamp = Long.toString(time.getEpochSecond());
        List<List<byte[]>> candidates = content.candidates(request, timestamp);
        Assert.notEmpty(candidates, "This provider can't sign such a body");
        StringJoiner signatures = new StringJoiner(layout.separator() + layout.prefix());
        for (String secret : secrets) {
            signatures.add(encoding.encode(algorithm.sign(candidates.get(0), secret)));
        }
        return layout.write(request, signatures.toString(), timestamp);
    }

    private static @Nullable Instant instant(String timestamp) {
        if (timestamp.isEmpty()) {
            return null;
        }
        try {
            if (timestamp.indexOf(':') >= 0) {
                return Instant.parse(timestamp);
            }
            long number = Long.parseLong(timestamp);
            return number < FIRST_MILLISECONDS ? Instant.ofEpochSecond(number) : Instant.ofEpochMilli(number);
        } catch (NumberFormatException | DateTimeException malformed) {
            return null;
        }
    }
}
