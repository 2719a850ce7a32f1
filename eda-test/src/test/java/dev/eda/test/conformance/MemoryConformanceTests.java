package dev.eda.test.conformance;

import dev.eda.testbed.Guarantees;
import java.util.Map;
import java.util.Set;

class MemoryConformanceTests extends ProviderConformance {

    @Override
    protected Map<String, String> properties() {
        return Map.of("eda.provider", "memory");
    }

    @Override
    protected Set<Capability> capabilities() {
        return Guarantees.of("`memory`", Capability.class);
    }
}
