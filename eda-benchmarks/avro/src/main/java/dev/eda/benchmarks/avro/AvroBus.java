package dev.eda.benchmarks.avro;

import dev.eda.benchmarks.avro.generated.Order;
import dev.eda.benchmarks.brokers.Clients;
import dev.eda.benchmarks.brokers.Site;
import dev.eda.benchmarks.workload.Bus;
import dev.eda.benchmarks.workload.OrderPlaced;
import io.apicurio.registry.resolver.client.RegistryClientFacade;
import io.apicurio.registry.resolver.client.RegistryVersionCoordinates;
import io.apicurio.registry.serde.avro.AvroKafkaSerializer;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Stores every contender's backlog, with Apicurio's serializer. */
public final class AvroBus implements Bus, AutoCloseable {

    private final String topic;
    private final Producer<String, Order> producer;

    AvroBus(Site site) {
        try (Admin admin = Admin.create(Clients.kafkaAddress())) {
            admin.createTopics(List.of(new NewTopic(site.name(), Site.PARTITIONS, (short) 1)))
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        }
        AvroKafkaSerializer<Order> serializer = new AvroKafkaSerializer<>(registryClient());
        serializer.configure(Map.of("apicurio.registry.auto-register", "true"), false);
        Map<String, Object> settings = new HashMap<>(Clients.kafkaAddress());
        settings.put("linger.ms", 0);
        settings.put("batch.size", 128 << 10);
        this.topic = site.name();
        this.producer = new KafkaProducer<>(settings, new StringSerializer(), serializer);
    }

    /** Apicurio's client for a registry that has the one schema. The serializers remember what it says. */
    static RegistryClientFacade registryClient() {
        return (RegistryClientFacade) Proxy.newProxyInstance(
                AvroBus.class.getClassLoader(),
                new Class<?>[] {RegistryClientFacade.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "createSchema" -> RegistryVersionCoordinates.create(1L, 1L, "default", "orders", "1");
                    case "getSchemaByContentId" -> Order.getClassSchema().toString();
                    case "getReferencesByContentId" -> List.of();
                    default -> throw new UnsupportedOperationException(method.getName());
                });
    }

    @Override
    public void publish(List<OrderPlaced> events) {
        List<Future<?>> sent = new ArrayList<>(events.size());
        for (OrderPlaced event : events) {
            sent.add(producer.send(new ProducerRecord<>(
                    topic, event.customer(), new Order(event.id(), event.customer(), event.note()))));
        }
        try {
            for (Future<?> each : sent) {
                each.get();
            }
        } catch (ExecutionException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        producer.close();
    }
}
