package dev.eda.test.conformance;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;

/**
 * The promises that every provider has to keep, as JUnit tests. Extend it once for each way in which yours can be set up.
 * Each test starts an application of its own, with auto-configuration and without component scanning.
 */
public abstract class ProviderConformance
        implements CommitScenarios,
                OrderScenarios,
                FailureScenarios,
                FlowScenarios,
                DurabilityScenarios,
                TenantScenarios {

    private @Nullable Rig rig;

    /**
     * Selects the provider, with a namespace or storage that no earlier call has used. The suite needs a {@code DataSource}
     * for its own table, also where {@code eda.jdbc.enabled=false} keeps EDA from using it.
     */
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
