package dev.eda.webhooks.outgoing.endpoint;

import dev.eda.webhooks.outgoing.WebhookSettings;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** An endpoint in the properties. It has a row like the others, for its state and for instances that lack the properties. */
public record ConfiguredEndpoint(
        String id, @Nullable String tenant, WebhookSettings settings, Credentials credentials) {
    private static final String REMOVED = "It is no longer in the application's properties";

    /** Brings the rows up to date. An endpoint that is gone is only disabled, so that a rollback finds its deliveries. */
    public static void store(List<ConfiguredEndpoint> all, EndpointTable table, Directory directory, Instant now) {
        for (ConfiguredEndpoint endpoint : all) {
            table.change(endpoint.id(), before -> Optional.of(endpoint.over(before.orElse(null), now)));
        }
        directory.refresh();
        for (Endpoint endpoint : directory.all()) {
            if (endpoint.stored().credentials() == null
                    && endpoint.isEnabled()
                    && !directory.isConfiguredHere(endpoint.id())) {
                LogFactory.getLog(ConfiguredEndpoint.class)
                        .warn("The webhook endpoint " + endpoint.id() + " is disabled. " + REMOVED + ".");
                table.change(endpoint.id(), before -> before.map(row -> row.withState(null, REMOVED)));
            }
        }
        directory.refresh();
    }

    private StoredEndpoint over(@Nullable StoredEndpoint before, Instant now) {
        StoredEndpoint.Target target = StoredEndpoint.Target.of(settings);
        if (before == null || !Objects.equals(before.tenant(), tenant)) {
            return new StoredEndpoint(id, tenant, now, target, null, null, null, null);
        }
        StoredEndpoint after = before.with(target, null, null);
        return REMOVED.equals(before.disabledReason()) || !before.target().url().equals(target.url())
                ? after.withState(null, null)
                : after;
    }
}
