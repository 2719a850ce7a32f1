package dev.eda.benchmarks.spring;

import dev.eda.benchmarks.brokers.Site;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.OrderPlaced;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Tally;
import java.util.Map;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.TopicPartition;
import org.springframework.kafka.support.serializer.JacksonJsonDeserializer;

/** kafka-clients, and {@link KafkaListener}, which commits once a poll. */
public record KafkaPeer(Site site) implements Contender {

    /** Its partitions are assigned by hand, so that no rebalance among 8 consumers falls into the timed part. */
    static class Counting {

        private final Tally tally;

        Counting(Tally tally) {
            this.tally = tally;
        }

        @KafkaListener(
                topicPartitions =
                        @TopicPartition(topic = "${benchmark.topic}", partitions = "0-" + (Site.PARTITIONS - 1)))
        void on(OrderPlaced event) {
            tally.handled(0, event.id());
        }
    }

    @Override
    public Map<String, Object> properties(Setup setup) {
        return Map.of(
                "benchmark.topic",
                site.name(),
                "spring.kafka.listener.concurrency",
                site.slow() ? Site.PARTITIONS : 1,
                "spring.kafka.consumer.group-id",
                Site.GROUP,
                "spring.kafka.consumer.auto-offset-reset",
                "earliest",
                "spring.kafka.consumer.max-poll-records",
                5000,
                "spring.kafka.consumer.value-deserializer",
                JacksonJsonDeserializer.class.getName(),
                "spring.kafka.consumer.properties.spring.json.value.default.type",
                OrderPlaced.class.getName(),
                "spring.kafka.consumer.properties.spring.json.use.type.headers",
                "false");
    }

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        if (setup.role() == Setup.Role.STORE) {
            context.registerBean(KafkaBus.class, () -> new KafkaBus(site));
        } else {
            context.registerBean(Counting.class, () -> new Counting(tally));
        }
    }
}
