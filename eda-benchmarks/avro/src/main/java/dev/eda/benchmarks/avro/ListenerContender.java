package dev.eda.benchmarks.avro;

import dev.eda.benchmarks.avro.generated.Order;
import dev.eda.benchmarks.brokers.Site;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Tally;
import io.apicurio.registry.serde.avro.AvroKafkaDeserializer;
import java.util.Map;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.TopicPartition;

/** {@link KafkaListener} with Apicurio's deserializer, and otherwise the settings that it has for JSON. */
public record ListenerContender(Site site) implements Contender {

    public static final class Deserializer extends AvroKafkaDeserializer<Order> {
        public Deserializer() {
            super(AvroBus.registryClient());
        }
    }

    record Counting(Tally tally) {
        @KafkaListener(
                topicPartitions =
                        @TopicPartition(topic = "${benchmark.topic}", partitions = "0-" + (Site.PARTITIONS - 1)))
        void on(Order order) {
            tally.handled(0, order.getId());
        }
    }

    @Override
    public Map<String, Object> properties(Setup setup) {
        return Map.of(
                "eda.provider",
                "memory",
                "benchmark.topic",
                site.name(),
                "spring.kafka.consumer.group-id",
                Site.GROUP,
                "spring.kafka.consumer.auto-offset-reset",
                "earliest",
                "spring.kafka.consumer.max-poll-records",
                5000,
                "spring.kafka.consumer.value-deserializer",
                Deserializer.class.getName(),
                "spring.kafka.consumer.properties.apicurio.registry.use-specific-avro-reader",
                "true");
    }

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        if (setup.role() == Setup.Role.STORE) {
            context.registerBean(AvroBus.class, () -> new AvroBus(site));
        } else {
            context.registerBean(Counting.class, () -> new Counting(tally));
        }
    }
}
