package dev.eda.webhooks.outgoing.endpoint;

import dev.eda.webhooks.outgoing.WebhookSettings;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An endpoint in the properties. It has a row like the others, for its state and for instances that lack the properties. */
public record ConfiguredEndpoint(
        String id, @Nullable String tenant, WebhookSettings settings, Credentials credentials) {
    static final String REMOVED = "It is no longer in the application's properties";

    StoredEndpoint over(@Nullable StoredEndpoint before, Instant now) {
        StoredEndpoint.Target target = StoredEndpoint.Target.of(settings);
        if (before == null || !Objects.equals(before.tenant(), tenant)) {
            return new StoredEndpoint(id, tenant, now, target, null, null, null, null);
        }
        StoredEndpoint after = before.with(target, null, null);
        return REMOVED.equals(before.disabledReason()) || !before.target().hasSameUrl(target)
                ? after.withState(null, null)
                : after;
    }
}
