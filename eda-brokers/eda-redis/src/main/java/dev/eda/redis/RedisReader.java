package dev.eda.redis;

import static java.util.Objects.requireNonNull;

import dev.eda.spi.Partition;
import dev.eda.spi.Signal;
import dev.eda.spi.broker.Fetched;
import dev.eda.spi.broker.Reader;
import dev.eda.spi.broker.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.ObjLongConsumer;
import org.springframework.data.domain.Range;
import org.springframework.data.redis.connection.Limit;

/** Reads the streams that a subclass gives it, all in one call. */
abstract sealed class RedisReader implements Reader permits RedisGroupReader, RedisBroadcastReader {

    final Redis redis;
    final String instance = UUID.randomUUID().toString();

    private final String consumerGroup;
    private final ObjLongConsumer<Topic> onDeleted;
    private final Signal signal = new Signal();
    private final RedisWatcher watcher;

    /** The consumer group is empty for a broadcast. */
    RedisReader(Redis redis, String consumerGroup, ObjLongConsumer<Topic> onDeleted) {
        this.redis = redis;
        this.consumerGroup = consumerGroup;
        this.onDeleted = onDeleted;
        this.watcher = new RedisWatcher(redis, signal);
    }

    abstract Map<Partition, RedisStream> streams();

    /** Called on every poll. Returns how soon it needs to be called again. */
    abstract Duration upkeep();

    abstract void leaseLost(RedisStream stream);

    /** Stores the positions, and lets go of the streams. */
    abstract void finish();

    void unwatch(RedisStream stream) {
        watcher.forget(stream.key);
    }

    @Override
    public List<Fetched> poll(Set<Partition> wanted, Duration wait) {
        Duration untilUpkeep = upkeep();
        if (mayHaveMore(wanted).isEmpty()) {
            watcher.resume();
            signal.await(untilUpkeep.compareTo(wait) < 0 ? untilUpkeep : wait);
        }
        List<RedisStream> from = mayHaveMore(wanted);
        return from.isEmpty() ? List.of() : fetch(from);
    }

    private List<RedisStream> mayHaveMore(Set<Partition> wanted) {
        return streams().values().stream()
                .filter(stream -> wanted.contains(stream.partition) && watcher.lastIdOf(stream.key) == null)
                .toList();
    }

    private List<Fetched> fetch(List<RedisStream> from) {
        List<String> keys = new ArrayList<>();
        List<Object> arguments = new ArrayList<>(List.of(consumerGroup, instance));
        for (RedisStream stream : from) {
            keys.addAll(List.of(stream.key, stream.owner));
            arguments.addAll(List.of(stream.cursor(), stream.count()));
        }
        List<?> replies = redis.run(Redis.Script.FETCH, keys, arguments);
        List<Fetched> batch = new ArrayList<>();
        for (int i = 0; i < from.size(); i++) {
            RedisStream stream = from.get(i);
            List<?> reply = (List<?>) replies.get(i);
            String state = Redis.text(reply.get(0));
            if (state.equals("lost")) {
                leaseLost(stream);
                continue;
            }
            int deleted = stream.take((List<?>) reply.get(1), batch);
            if (deleted > 0) {
                onDeleted.accept(stream.topic, deleted);
            }
            watcher.fetched(stream.key, state.equals("more") ? null : state);
        }
        return batch;
    }

    @Override
    public void acknowledge(Partition partition, long position) {
        RedisStream stream = streams().get(partition);
        if (stream != null) {
            stream.acknowledge(position);
        }
    }

    /** A dry stream may have entries that the watcher is only about to see, so Redis is asked. */
    @Override
    public boolean isCaughtUp() {
        return streams().values().stream().allMatch(stream -> {
            String seen = watcher.lastIdOf(stream.key);
            return seen != null
                    && requireNonNull(redis.call(connection -> connection
                                    .streamCommands()
                                    .xRange(
                                            Redis.bytes(stream.key),
                                            Range.rightUnbounded(Range.Bound.exclusive(seen)),
                                            Limit.limit().count(1))))
                            .isEmpty();
        });
    }

    @Override
    public void wakeUp() {
        signal.raise();
    }

    @Override
    public void close() {
        try (watcher) {
            finish();
        }
    }
}
