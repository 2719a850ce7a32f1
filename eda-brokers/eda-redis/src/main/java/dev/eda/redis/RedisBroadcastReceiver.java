package dev.eda.redis;

import dev.eda.transport.Assignments;
import dev.eda.transport.ReceiverSpec;
import dev.eda.transport.Topic;
import dev.eda.workers.Workers;
import java.util.Map;

/** Reads every stream by itself, and remembers its positions only in memory. */
final class RedisBroadcastReceiver extends RedisReceiver {
    private final RedisKeys keys;
    private final Map<String, String> positions;

    /** The positions, by stream, outlive this receiver. */
    RedisBroadcastReceiver(
            Redis redis,
            Workers workers,
            RedisKeys keys,
            Map<String, String> positions,
            ReceiverSpec spec,
            Assignments assignments) {
        super(redis, workers, spec, assignments);
        this.keys = keys;
        this.positions = positions;
    }

    @Override
    void follow(Topic topic) {
        for (int number = 0; number < topic.partitions(); number++) {
            String key = keys.stream(topic, number);
            shares.gained(
                    topic.partition(number), new RedisStream(topic, number, key, positions.getOrDefault(key, "0-0")));
        }
    }

    @Override
    void finish() {
        shares.held().values().forEach(stream -> positions.put(stream.key, stream.lastFinished()));
    }
}
