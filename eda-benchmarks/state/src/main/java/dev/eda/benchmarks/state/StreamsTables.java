package dev.eda.benchmarks.state;

import static java.util.Objects.requireNonNull;

import dev.eda.benchmarks.workload.Rounds;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.Stores;
import org.springframework.util.Assert;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** Kafka Streams on the view's topic, from its start until it is running. */
final class StreamsTables {

    private static final String TOPIC = "eda.products";
    private static final String STORE = "products";

    record Envelope(Shop.Priced payload) {}

    private StreamsTables() {}

    /** Keeps each key's last record as bytes, to be parsed at each look-up. */
    static double globalTable(int entities) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.globalTable(
                TOPIC,
                Consumed.with(Serdes.String(), Serdes.ByteArray()),
                Materialized.<String, byte[]>as(Stores.inMemoryKeyValueStore(STORE))
                        .withCachingDisabled());
        return time(builder, entities);
    }

    /** What it takes there to see each event, as a fold does. */
    static double foldingStore(int entities) {
        ObjectReader reader = JsonMapper.shared().readerFor(Envelope.class);
        StreamsBuilder builder = new StreamsBuilder();
        builder.addGlobalStore(
                Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(STORE), Serdes.String(), Serdes.ByteArray()),
                TOPIC,
                Consumed.with(Serdes.String(), Serdes.ByteArray()),
                () -> new ContextualProcessor<String, byte[], Void, Void>() {
                    @Override
                    public void process(Record<String, byte[]> record) {
                        Shop.Priced event =
                                reader.<Envelope>readValue(record.value()).payload();
                        KeyValueStore<String, byte[]> store = context().getStateStore(STORE);
                        store.put(
                                record.key(),
                                JsonMapper.shared().writeValueAsBytes(new Shop.Product(event.cents(), event.note())));
                    }
                });
        return time(builder, entities);
    }

    private static double time(StreamsBuilder builder, int entities) {
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "application.id", "benchmark-" + UUID.randomUUID(),
                "bootstrap.servers", requireNonNull(System.getenv("SPRING_KAFKA_BOOTSTRAP_SERVERS")),
                "global.consumer.max.poll.records", 5_000,
                "global.consumer.receive.buffer.bytes", -1,
                "global.consumer.fetch.max.wait.ms", 20));
        KafkaStreams streams = new KafkaStreams(builder.build(), settings);
        try (streams) {
            // It returns once the global stores are restored.
            double millis = Rounds.millis(streams::start);
            long size = streams.store(StoreQueryParameters.fromNameAndType(STORE, QueryableStoreTypes.keyValueStore()))
                    .approximateNumEntries();
            Assert.state(size == entities, "The table isn't whole");
            return millis;
        } finally {
            streams.cleanUp();
        }
    }
}
