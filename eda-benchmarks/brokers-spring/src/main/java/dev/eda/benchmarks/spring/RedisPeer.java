package dev.eda.benchmarks.spring;

import dev.eda.benchmarks.brokers.Site;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.OrderPlaced;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Tally;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.RecordId;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.stream.StreamListener;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.data.redis.stream.StreamMessageListenerContainer.StreamMessageListenerContainerOptions;
import tools.jackson.databind.json.JsonMapper;

/** Lettuce, and {@link StreamMessageListenerContainer}, which has a thread for each stream. */
record RedisPeer(Site site) implements Contender {

    private static final int EVENTS_PER_READ = 1000;
    private static final int EVENTS_PER_ACK = 250;

    /** The container doesn't wait for its threads, so every shutdown would log their errors. A real one stalls the drain. */
    @Override
    public Map<String, Object> properties(Setup setup) {
        return Map.of("logging.level.org.springframework.data.redis.stream", "off");
    }

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        if (setup.role() == Setup.Role.STORE) {
            context.registerBean(RedisBus.class, () -> new RedisBus(site));
        } else {
            context.registerBean(
                    StreamMessageListenerContainer.class,
                    () -> container(context.getBean(StringRedisTemplate.class), tally));
        }
    }

    private StreamMessageListenerContainer<?, ?> container(StringRedisTemplate redis, Tally tally) {
        var container = StreamMessageListenerContainer.create(
                redis.getRequiredConnectionFactory(),
                StreamMessageListenerContainerOptions.builder()
                        .batchSize(EVENTS_PER_READ)
                        // Without blocking, reads share one connection. With it, each would open its own.
                        .pollTimeout(Duration.ZERO)
                        .autoStartup(true)
                        .build());
        for (String stream : site.partitions()) {
            container.receive(
                    Consumer.from(Site.GROUP, "only"),
                    StreamOffset.create(stream, ReadOffset.lastConsumed()),
                    listener(redis, stream, tally));
        }
        return container;
    }

    /** The container can't acknowledge after handling, so this does. The last partial batch stays pending. */
    private static StreamListener<String, MapRecord<String, String, String>> listener(
            StringRedisTemplate redis, String stream, Tally tally) {
        List<RecordId> handled = new ArrayList<>();
        return entry -> {
            OrderPlaced event = JsonMapper.shared().readValue(entry.getValue().get(RedisBus.FIELD), OrderPlaced.class);
            tally.handled(0, event.id());
            handled.add(entry.getId());
            if (handled.size() == EVENTS_PER_ACK) {
                redis.opsForStream().acknowledge(stream, Site.GROUP, handled.toArray(RecordId[]::new));
                handled.clear();
            }
        };
    }
}
