package dev.eda.redis;

import dev.eda.spi.Assignments;
import dev.eda.spi.Partition;
import dev.eda.spi.ReceiverSpec;
import dev.eda.spi.Topic;
import dev.eda.spi.TopicResolver;
import dev.eda.spi.Workers;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Reads every stream by itself, and remembers its positions only in memory. */
final class RedisBroadcastReceiver extends RedisReceiver {

    private final RedisKeys keys;
    private final Map<String, String> positions;
    private final Assignments assignments;
    private final Map<Partition, RedisStream> streams = new ConcurrentHashMap<>();

    /** The positions, by stream, outlive this reader. */
    RedisBroadcastReceiver(
            Redis redis,
            Workers workers,
            RedisKeys keys,
            Map<String, String> positions,
            ReceiverSpec spec,
            TopicResolver resolver,
            Assignments assignments) {
        super(redis, workers, spec, resolver);
        this.keys = keys;
        this.positions = positions;
        this.assignments = assignments;
    }

    @Override
    void follow(Topic topic) {
        for (int number = 0; number < topic.partitions(); number++) {
            String key = keys.stream(topic, number);
            streams.put(
                    topic.partition(number), new RedisStream(topic, number, key, positions.getOrDefault(key, "0-0")));
            assignments.gained(topic.partition(number));
        }
    }

    @Override
    Map<Partition, RedisStream> streams() {
        return streams;
    }

    @Override
    Duration upkeep() {

        return ChronoUnit.FOREVER.getDuration();
    }

    @Override
    List<RedisStream> stillHeld(List<RedisStream> wanted) {
        return wanted;
    }

    @Override
    void finish() {
        streams.values().forEach(stream -> positions.put(stream.key, stream.lastFinished()));
    }
}
