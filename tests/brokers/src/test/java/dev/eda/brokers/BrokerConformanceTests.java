package dev.eda.brokers;

import dev.eda.test.conformance.Capability;
import dev.eda.test.conformance.ProviderConformance;
import dev.eda.testbed.BrokerServer;
import dev.eda.testbed.DatabaseServer;
import dev.eda.testbed.Guarantees;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.Nested;

/** Each broker has another database beside it, so that every dialect relays to one. */
class BrokerConformanceTests {

    abstract static class On extends ProviderConformance {

        private final String provider;
        private final Supplier<String> database;
        private final boolean outbox;

        On(String provider, Supplier<String> database) {
            this.provider = provider;
            this.database = database;
            this.outbox = true;
        }

        /** The suite's own tables and transactions still need a database, but EDA doesn't use it. */
        On(String provider) {
            this.provider = provider;
            this.database = Site::h2;
            this.outbox = false;
        }

        @Override
        protected Map<String, String> properties() {
            Map<String, String> all = Site.properties(BrokerServer.shared(provider));
            all.put("spring.datasource.url", database.get());
            all.put("eda.jdbc.enabled", Boolean.toString(outbox));
            // Every partition is a queue or a log that has to be created.
            all.put("eda.destinations.steps.partitions", "2");
            return all;
        }

        @Override
        protected Set<Capability> capabilities() {
            return Guarantees.of(outbox ? "Broker with a database" : "Broker alone", Capability.class);
        }
    }

    @Nested
    class KafkaWithPostgres extends On {
        KafkaWithPostgres() {
            super("kafka", () -> DatabaseServer.postgres().newDatabase());
        }
    }

    @Nested
    class KafkaAlone extends On {
        KafkaAlone() {
            super("kafka");
        }
    }

    @Nested
    class RabbitWithH2 extends On {
        RabbitWithH2() {
            super("rabbitmq", Site::h2);
        }
    }

    @Nested
    class RabbitAlone extends On {
        RabbitAlone() {
            super("rabbitmq");
        }
    }

    @Nested
    class RedisWithMariaDb extends On {
        RedisWithMariaDb() {
            super("redis", () -> DatabaseServer.mariadb().newDatabase());
        }
    }

    @Nested
    class RedisAlone extends On {
        RedisAlone() {
            super("redis");
        }
    }

    @Nested
    class NatsWithH2 extends On {
        NatsWithH2() {
            super("nats", Site::h2);
        }
    }

    @Nested
    class NatsAlone extends On {
        NatsAlone() {
            super("nats");
        }
    }
}
