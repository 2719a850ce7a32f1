package dev.eda.benchmarks.spring;

import dev.eda.benchmarks.brokers.Clients;
import dev.eda.benchmarks.brokers.Site;
import dev.eda.benchmarks.workload.Bus;
import dev.eda.benchmarks.workload.OrderPlaced;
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
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import tools.jackson.databind.json.JsonMapper;

/** One producer of kafka-clients for all threads. It is idempotent and waits for all replicas by default. */
public final class KafkaBus implements Bus, AutoCloseable {

    private final String topic;
    private final Producer<String, byte[]> producer;

    KafkaBus(Site site) {
        createTopic(site);
        Map<String, Object> settings = new HashMap<>(Clients.kafkaAddress());
        settings.put("linger.ms", 0);
        settings.put("batch.size", 128 << 10);
        this.topic = site.name();
        this.producer = new KafkaProducer<>(settings, new StringSerializer(), new ByteArraySerializer());
    }

    public static void createTopic(Site site) {
        try (Admin admin = Admin.create(Clients.kafkaAddress())) {
            await(admin.createTopics(List.of(new NewTopic(site.name(), Site.PARTITIONS, (short) 1)))
                    .all());
        }
    }

    @Override
    public void publish(List<OrderPlaced> events) {
        List<Future<RecordMetadata>> sent = new ArrayList<>(events.size());
        for (OrderPlaced event : events) {
            sent.add(producer.send(new ProducerRecord<>(
                    topic, event.customer(), JsonMapper.shared().writeValueAsBytes(event))));
        }
        sent.forEach(KafkaBus::await);
    }

    @Override
    public void close() {
        producer.close();
    }

    private static void await(Future<?> future) {
        try {
            future.get();
        } catch (ExecutionException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
