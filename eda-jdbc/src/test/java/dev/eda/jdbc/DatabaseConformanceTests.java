package dev.eda.jdbc;

import dev.eda.test.conformance.Capability;
import dev.eda.test.conformance.ProviderConformance;
import dev.eda.testbed.Guarantees;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Nested;

class DatabaseConformanceTests {

    abstract static class On extends ProviderConformance {

        private final Databases database;
        private final Map<String, String> more;

        On(Databases database, Map<String, String> more) {
            this.database = database;
            this.more = more;
        }

        @Override
        protected Map<String, String> properties() {
            Map<String, String> all = new HashMap<>(Databases.properties(database.create()));
            all.putAll(more);
            return all;
        }

        @Override
        protected Set<Capability> capabilities() {
            return Guarantees.of("`database`", Capability.class);
        }
    }

    @Nested
    class H2 extends On {
        H2() {
            super(Databases.H2, Map.of());
        }
    }

    @Nested
    class Postgres extends On {
        Postgres() {
            super(Databases.POSTGRESQL, Map.of());
        }
    }

    @Nested
    class MariaDb extends On {
        MariaDb() {
            super(Databases.MARIADB, Map.of());
        }
    }
}
