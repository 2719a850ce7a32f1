package dev.eda.benchmarks.cloudstream;

import dev.eda.benchmarks.brokers.Broker;
import dev.eda.benchmarks.brokers.Site;
import dev.eda.benchmarks.spring.KafkaPeer;
import dev.eda.benchmarks.spring.RabbitPeer;
import dev.eda.benchmarks.spring.SpringContender;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.OrderPlaced;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Tally;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.kafka.support.serializer.JacksonJsonDeserializer;

/** A function with one consumer, on the backlog that a raw client has stored, and with the listeners' settings. */
public record CloudStreamContender(Site site) implements Contender {

    private static final String BINDING = "spring.cloud.stream.bindings.counting-in-0.";
    private static final String KAFKA = "spring.cloud.stream.kafka.bindings.counting-in-0.consumer.";
    private static final String RABBIT = "spring.cloud.stream.rabbit.bindings.counting-in-0.consumer.";

    /** A class, because the binding reads the event's type from it. */
    static class Counting implements Consumer<OrderPlaced> {

        private final Tally tally;

        Counting(Tally tally) {
            this.tally = tally;
        }

        @Override
        public void accept(OrderPlaced event) {
            tally.handled(0, event.id());
        }
    }

    @Override
    public Map<String, Object> properties(Setup setup) {
        if (setup.role() == Setup.Role.STORE) {
            return Map.of("spring.cloud.stream.function.autodetect", false);
        }
        Map<String, Object> properties = new HashMap<>(site.broker() == Broker.KAFKA ? kafka(setup) : rabbit());
        properties.put("spring.cloud.function.definition", "counting");
        properties.put(BINDING + "group", Site.GROUP);
        // Spares each event the retry template.
        properties.put(BINDING + "consumer.max-attempts", 1);
        return properties;
    }

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        if (setup.role() == Setup.Role.STORE) {
            new SpringContender(site).register(context, setup, tally);
        } else {
            context.registerBean("counting", Counting.class, () -> new Counting(tally));
        }
    }

    private Map<String, Object> kafka(Setup setup) {
        Map<String, Object> properties = new HashMap<>(new KafkaPeer(site).properties(setup));
        properties.put("spring.cloud.stream.default-binder", "kafka");
        properties.put("spring.cloud.stream.kafka.binder.brokers", Broker.setting("spring.kafka.bootstrap-servers"));
        properties.put(BINDING + "destination", site.name());
        // Kafka's own deserializer spares each event the message converters.
        properties.put(BINDING + "consumer.use-native-decoding", true);
        properties.put(KAFKA + "configuration.value.deserializer", JacksonJsonDeserializer.class.getName());
        properties.remove("spring.kafka.consumer.group-id");
        return properties;
    }

    /** This binder connects through Spring Boot's connection factory. */
    private Map<String, Object> rabbit() {
        return Map.of(
                "spring.cloud.stream.default-binder",
                "rabbit",
                BINDING + "destination",
                String.join(",", site.partitions()),
                BINDING + "consumer.multiplex",
                true,
                RABBIT + "declare-exchange",
                false,
                RABBIT + "bind-queue",
                false,
                RABBIT + "prefetch",
                RabbitPeer.PREFETCH,
                RABBIT + "batch-size",
                RabbitPeer.EVENTS_PER_ACK);
    }
}
