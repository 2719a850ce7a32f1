package dev.eda.webhooks;

import java.security.MessageDigest;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Checks a sender's signature. To add one, declare a bean and give its name as a provider's {@code validator}. It is
 * called by many request threads at once, before the body is parsed, and its endpoint is outside Spring Security.
 */
@FunctionalInterface
public interface WebhookValidator {

    /**
     * Returns what the signature covers, or nothing if it is missing or wrong, which answers 401. It is called once
     * for each secret, until one fits. Compare with {@link MessageDigest#isEqual}, which takes constant time. An
     * exception answers 503, so that the sender tries again.
     */
    Optional<Verified> verify(WebhookRequest request, String secret);

    /** The headers that hold signatures or credentials. They are left out of the event. */
    default Set<String> credentialHeaders() {
        return Set.of();
    }

    /**
     * Called at start-up for each configured secret.
     *
     * @throws IllegalArgumentException if it can't be one; the message says what one looks like, and doesn't quote it
     */
    default void checkSecret(String secret) {}

    /** Returns the request as its sender would sign it, for {@code WebhookSigner}. */
    default WebhookRequest sign(WebhookRequest request, String secret, Instant time) {
        throw new UnsupportedOperationException(getClass().getName() + " doesn't implement sign");
    }

    /**
     * A good signature.
     *
     * @param signedAt the signed timestamp, if there is one; the endpoint holds it to the provider's tolerance
     * @param signedContent what was signed, in parts, by which {@code dedupe-signed-content} knows a repeat
     */
    record Verified(@Nullable Instant signedAt, List<byte[]> signedContent) {

        /** For a signature over the body alone. */
        public static Verified body(WebhookRequest request) {
            return new Verified(null, List.of(request.body()));
        }
    }
}
