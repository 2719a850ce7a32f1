package dev.eda.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.testbed.KafkaServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

final class PlainKafka implements PlainClient {

    final Admin admin;
    final KafkaProducer<String, String> producer;
    final Map<String, Object> settings;

    PlainKafka(KafkaServer server) {
        settings = Map.of("bootstrap.servers", server.address(), "allow.auto.create.topics", false, "linger.ms", 0);
        admin = Admin.create(settings);
        producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    static <T> T done(Future<T> result) {
        try {
            return result.get(30, TimeUnit.SECONDS);
        } catch (InterruptedException | ExecutionException | java.util.concurrent.TimeoutException e) {
            throw new AssertionError(e);
        }
    }

    void create(String name, Map<String, String> config) {
        done(admin.createTopics(List.of(new NewTopic(name, 1, (short) 1).configs(config)))
                .all());
        Site.soon().until(() -> foreignExists(name));
    }

    @Override
    public void createForeign(String address) {
        create(address, Map.of());
    }

    @Override
    public void deleteForeign(String address) {
        done(admin.deleteTopics(List.of(address)).all());
        Site.soon().until(() -> !foreignExists(address));
    }

    @Override
    public boolean foreignExists(String address) {
        return done(admin.listTopics().names()).contains(address);
    }

    @Override
    public void writeForeign(String address, Plain message) {
        ProducerRecord<String, String> record = new ProducerRecord<>(address, message.key(), message.body());
        message.headers().forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
        done(producer.send(record));
    }

    @Override
    public void writeForeignGzip(String address, byte[] body) {
        try (KafkaProducer<String, byte[]> bytes =
                new KafkaProducer<>(settings, new StringSerializer(), new ByteArraySerializer())) {
            ProducerRecord<String, byte[]> record = new ProducerRecord<>(address, body);
            record.headers().add("Content-Encoding", "gzip".getBytes(UTF_8));
            done(bytes.send(record));
        }
    }

    <V> List<ConsumerRecord<String, V>> read(String topic, Deserializer<V> values) {
        try (KafkaConsumer<String, V> consumer = new KafkaConsumer<>(settings, new StringDeserializer(), values)) {
            TopicPartition partition = new TopicPartition(topic, 0);
            consumer.assign(List.of(partition));
            consumer.seekToBeginning(List.of(partition));
            long end = consumer.endOffsets(List.of(partition)).get(partition);
            List<ConsumerRecord<String, V>> records = new ArrayList<>();
            while (consumer.position(partition) < end) {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
            }
            return records;
        }
    }

    @Override
    public List<Plain> readForeign(String address) {
        return read(address, new StringDeserializer()).stream()
                .map(record -> new Plain(
                        record.key(),
                        Stream.of(record.headers().toArray())
                                .collect(Collectors.toMap(Header::key, header -> new String(header.value(), UTF_8))),
                        record.value()))
                .toList();
    }

    @Override
    public void write(String namespace, String destination, Plain message) {
        writeForeign(namespace + "." + destination, message);
    }

    @Override
    public Supplier<List<Plain>> subscribe(String namespace, String destination) {
        return () -> readForeign(namespace + "." + destination);
    }

    @Override
    public void close() {
        producer.close();
        admin.close();
    }
}
