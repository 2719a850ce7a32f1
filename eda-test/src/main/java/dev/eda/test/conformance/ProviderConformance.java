package dev.eda.test.conformance;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;

/** Extend this in a provider's tests. Each test starts an application of its own. */
public abstract class ProviderConformance
        implements CommitScenarios, OrderScenarios, FailureScenarios, DurabilityScenarios {

    private @Nullable Rig rig;

    /** Selects the provider and a {@code DataSource}, with storage that no earlier call has used. */
    protected abstract Map<String, String> properties();

    protected abstract Set<Capability> capabilities();

    @Override
    public Rig rig() {
        if (rig == null) {
            rig = new Rig(properties());
        }
        return rig;
    }

    @Override
    public boolean has(Capability capability) {
        return capabilities().contains(capability);
    }

    @AfterEach
    void stopApplication() {
        if (rig != null) {
            rig.close();
        }
    }
}
