package dev.eda.benchmarks.parallelconsumer;

import dev.eda.benchmarks.brokers.Clients;
import dev.eda.benchmarks.brokers.Site;
import dev.eda.benchmarks.spring.KafkaPeer;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.OrderPlaced;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Tally;
import io.confluent.parallelconsumer.ParallelConsumerOptions;
import io.confluent.parallelconsumer.ParallelStreamProcessor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.springframework.context.support.GenericApplicationContext;
import tools.jackson.databind.json.JsonMapper;

/** The raw client stores the events, and Confluent's parallel-consumer drains them in key order. */
public record ParallelConsumerContender(Site site) implements Contender {

    /**
     * A poll gives the records of few partitions, and so of few keys. The default buffer starts at two records for each
     * thread, which leaves most threads without a key to work on.
     */
    private static final int BUFFER = Integer.getInteger("parallel-consumer.buffer", 100_000);

    /** Spring Kafka comes with the raw client's module, and needs a newer client than this one has. */
    @Override
    public List<String> excluded() {
        return List.of("org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration");
    }

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        if (setup.role() == Setup.Role.STORE) {
            new KafkaPeer(site).register(context, setup, tally);
        } else {
            context.registerBean("consumer", AutoCloseable.class, () -> start(tally)::closeDrainFirst);
        }
    }

    private ParallelStreamProcessor<String, byte[]> start(Tally tally) {
        Map<String, Object> settings = new HashMap<>(Clients.kafkaAddress());
        settings.put("group.id", Site.GROUP);
        settings.put("auto.offset.reset", "earliest");
        settings.put("enable.auto.commit", false);
        settings.put("max.poll.records", 5000);
        ParallelStreamProcessor<String, byte[]> processor =
                ParallelStreamProcessor.createEosStreamProcessor(ParallelConsumerOptions.<String, byte[]>builder()
                        .consumer(new KafkaConsumer<>(settings, new StringDeserializer(), new ByteArrayDeserializer()))
                        .ordering(ParallelConsumerOptions.ProcessingOrder.KEY)
                        .maxConcurrency(Site.CONCURRENCY)
                        .messageBufferSize(BUFFER)
                        .build());
        processor.subscribe(List.of(site.name()));
        // The workers parse the JSON, so that the one polling thread doesn't have to.
        processor.poll(record -> tally.handled(
                0,
                JsonMapper.shared().readValue(record.value(), OrderPlaced.class).id()));
        return processor;
    }
}
