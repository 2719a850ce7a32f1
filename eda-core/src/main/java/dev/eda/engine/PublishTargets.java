package dev.eda.engine;

import static java.util.Objects.requireNonNull;

import dev.eda.relay.TenantDatabases;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.Tenants;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Says where an event goes when it is published, by its destination's provider and its publisher's tenant. */
final class PublishTargets {

    private final EngineSettings settings;
    private final Tenants tenants;
    private final TenantDatabases tenantDatabases;
    private final Map<String, PublishTarget> byProvider;

    /** Set if there is no choice to make. */
    private final @Nullable PublishTarget only;

    PublishTargets(InProcessBuses inProcess, Providers providers, Tenants tenants) {
        this.settings = providers.settings();
        this.tenants = tenants;
        this.tenantDatabases = providers.tenantDatabases();
        this.byProvider = new LinkedHashMap<>(inProcess.byProvider());
        providers
                .all()
                .forEach((name, provider) ->
                        byProvider.put(name, provider.sending().publishTarget()));
        this.only = byProvider.size() == 1 && (providers.storage() == null || !tenants.isDeclared())
                ? byProvider.get(settings.provider())
                : null;
    }

    /** The thread's tenant decides, and not the event's, since that is where its transaction is. */
    PublishTarget of(String destination) {
        return only != null ? only : of(settings.providerOf(destination), tenants.current());
    }

    List<PublishTarget> allOf(@Nullable String tenant) {
        return byProvider.keySet().stream()
                .map(provider -> of(provider, tenant))
                .toList();
    }

    private PublishTarget of(String provider, @Nullable String tenant) {
        PublishTarget own = tenantDatabases.targetOf(tenant, provider);
        return own != null ? own : requireNonNull(byProvider.get(provider));
    }
}
