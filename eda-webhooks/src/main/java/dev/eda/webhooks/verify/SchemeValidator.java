package dev.eda.webhooks.verify;

import dev.eda.webhooks.WebhookRequest;
import dev.eda.webhooks.WebhookValidator;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A validator made of schemes, among which the form of the secret chooses. The last takes any secret. */
public record SchemeValidator(List<Scheme> schemes) implements WebhookValidator {

    @Override
    public Optional<Verified> verify(WebhookRequest request, String secret) {
        try {
            return schemeFor(secret).verify(request, secret);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("A webhook's signature couldn't be checked", e);
        }
    }

    @Override
    public Set<String> credentialHeaders() {
        return schemes.stream()
                .flatMap(scheme -> scheme.layout().headers().stream())
                .collect(Collectors.toSet());
    }

    @Override
    public void checkSecret(String secret) {
        try {
            schemeFor(secret).algorithm().verifies(List.of(), List.of(), secret);
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException(
                    "This JDK can't use it: " + e.getClass().getSimpleName(), e);
        }
    }

    /** A private Ed25519 key is marked {@code whsk_}, as its public one is {@code whpk_}. */
    @Override
    public WebhookRequest sign(WebhookRequest request, String secret, Instant time) {
        try {
            return schemeFor(secret.replaceFirst("^whsk_", "whpk_")).sign(request, List.of(secret), time);
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException("This provider signs with a private key, and that isn't it", e);
        }
    }

    private Scheme schemeFor(String secret) {
        for (Scheme scheme : schemes) {
            if (secret.startsWith(scheme.secretPrefix())) {
                return scheme;
            }
        }
        throw new IllegalStateException("No scheme takes every secret");
    }
}
