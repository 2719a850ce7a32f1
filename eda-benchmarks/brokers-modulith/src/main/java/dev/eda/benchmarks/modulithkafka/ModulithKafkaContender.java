package dev.eda.benchmarks.modulithkafka;

import dev.eda.benchmarks.brokers.Site;
import dev.eda.benchmarks.modulith.ModulithContender;
import dev.eda.benchmarks.spring.KafkaBus;
import dev.eda.benchmarks.spring.KafkaPeer;
import dev.eda.benchmarks.workload.Bus;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.OrderPlaced;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Tally;
import java.util.HashMap;
import java.util.Map;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.support.serializer.JacksonJsonSerializer;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.event.TransactionalEventListener;

/** Modulith as in the database suite, with a listener that passes each event to Kafka, and one that hears it there. */
public record ModulithKafkaContender(Site site) implements Contender {

    static class Forwarding {

        private final KafkaTemplate<String, OrderPlaced> kafka;
        private final String topic;

        Forwarding(KafkaTemplate<String, OrderPlaced> kafka, String topic) {
            this.kafka = kafka;
            this.topic = topic;
        }

        /** Waits, since Modulith counts the publication as complete when this returns. */
        @Async
        @TransactionalEventListener
        public void on(OrderPlaced event) {
            kafka.send(topic, event.customer(), event).join();
        }
    }

    @Override
    public Map<String, Object> properties(Setup setup) {
        Map<String, Object> properties = new HashMap<>(new ModulithContender().properties(setup));
        properties.putAll(new KafkaPeer(site).properties(setup));
        properties.put("spring.kafka.producer.value-serializer", JacksonJsonSerializer.class.getName());
        properties.put("spring.kafka.producer.properties.spring.json.add.type.headers", "false");
        properties.put("spring.kafka.producer.properties.linger.ms", "0");
        return properties;
    }

    @Override
    @SuppressWarnings("unchecked") // Spring Boot's template takes whatever its serializers do.
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        KafkaBus.createTopic(site);
        context.registerBean(Bus.class, () -> events -> events.forEach(context::publishEvent));
        context.registerBean(Forwarding.class, () -> new Forwarding(context.getBean(KafkaTemplate.class), site.name()));
        new KafkaPeer(site).register(context, setup, tally);
    }
}
