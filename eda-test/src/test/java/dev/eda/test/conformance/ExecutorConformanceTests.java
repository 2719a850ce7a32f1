package dev.eda.test.conformance;

import java.util.Map;

class ExecutorConformanceTests extends MemoryConformanceTests {

    @Override
    protected Map<String, String> properties() {
        return Map.of("eda.provider", "executor");
    }
}
