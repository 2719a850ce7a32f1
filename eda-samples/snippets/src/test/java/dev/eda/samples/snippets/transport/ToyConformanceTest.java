package dev.eda.samples.snippets.transport;

import dev.eda.test.conformance.Capability;
import dev.eda.test.conformance.ProviderConformance;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Nested;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;

class ToyConformanceTest {
    @Nested
    class WithADatabase extends ProviderConformance {
        @Override
        protected Map<String, String> properties() {
            return toy(true);
        }

        @Override
        protected Set<Capability> capabilities() {
            return EnumSet.allOf(Capability.class);
        }
    }

    @Nested
    class Alone extends ProviderConformance {
        @Override
        protected Map<String, String> properties() {
            return toy(false);
        }

        @Override
        protected Set<Capability> capabilities() {
            return Set.of(Capability.DURABLE);
        }
    }

    private static Map<String, String> toy(boolean database) {
        String unused = "n" + UUID.randomUUID();
        Map<String, String> properties = new HashMap<>();
        properties.put("eda.provider", "toy");
        properties.put("eda.namespace", unused);
        properties.put("eda.jdbc.enabled", Boolean.toString(database));
        properties.put("spring.datasource.url", "jdbc:h2:mem:" + unused + ";DB_CLOSE_DELAY=-1;USER=sa");
        properties.put("spring.main.sources", ToyConfiguration.class.getName());
        // This module has JPA for other examples, and the suite needs a transaction manager that has savepoints.
        properties.put("spring.autoconfigure.exclude", HibernateJpaAutoConfiguration.class.getName());
        properties.put("spring.data.jpa.repositories.enabled", "false");
        return properties;
    }
}
