package dev.eda.redis;

import dev.eda.transport.Assignments;
import dev.eda.transport.InboundMessage;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import dev.eda.transport.Receiver;
import dev.eda.transport.ReceiverSpec;
import dev.eda.transport.Shares;
import dev.eda.transport.Topic;
import dev.eda.workers.Signal;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.data.domain.Range;

/**
 * Reads the streams that a subclass gives it, each from a position. Unlike {@code XREADGROUP}, that writes nothing, so a
 * fetch waits for no disk and can be repeated, and Redis keeps no list of pending entries.
 */
abstract sealed class RedisReceiver implements Receiver permits RedisGroupReceiver, RedisBroadcastReceiver {

    final Redis redis;

    final ReceiverSpec spec;
    final Shares<RedisStream> shares;
    private final Signal signal;
    private final RedisWatcher watcher;
    private final RedisFetcher fetcher;

    RedisReceiver(Redis redis, Workers workers, ReceiverSpec spec, Assignments assignments) {
        this.spec = spec;
        this.shares = new Shares<>(assignments);
        this.signal = workers.newSignal();
        this.redis = redis;
        this.fetcher = new RedisFetcher(redis);
        this.watcher = new RedisWatcher(redis, signal, workers);
    }

    /** Starts reading a topic that the group has joined. */
    abstract void follow(Topic topic);

    /** Called on every poll. Returns how soon it needs to be called again. */
    Duration upkeep() {
        return ChronoUnit.FOREVER.getDuration();
    }

    /** Called before every fetch. Returns those of the streams that this instance may still read. */
    List<RedisStream> stillHeld(List<RedisStream> wanted) {
        return wanted;
    }

    /** Stores the positions, and lets go of the streams. */
    abstract void finish();

    void unwatch(RedisStream stream) {
        watcher.forget(stream.key);
    }

    @Override
    public List<Received> poll(Set<Partition> wanted, Duration wait) {
        spec.followNewTopics(this::follow);
        return spec.decode(fetch(wanted, wait));
    }

    private List<InboundMessage> fetch(Set<Partition> wanted, Duration wait) {
        Duration untilUpkeep = upkeep();
        if (mayHaveMore(wanted).isEmpty()) {
            watcher.resume();
            signal.await(untilUpkeep.compareTo(wait) < 0 ? untilUpkeep : wait);
        }
        List<InboundMessage> batch = new ArrayList<>();
        fetch(stillHeld(mayHaveMore(wanted)), batch);
        return batch;
    }

    private List<RedisStream> mayHaveMore(Set<Partition> wanted) {
        return shares.held().values().stream()
                .filter(stream -> wanted.contains(stream.partition) && watcher.lastIdOf(stream.key) == null)
                .toList();
    }

    private void fetch(List<RedisStream> from, List<InboundMessage> batch) {
        Map<String, RedisFetcher.Page> pages =
                fetcher.fetch(from.stream().collect(Collectors.toMap(stream -> stream.key, RedisStream::cursor)));
        for (RedisStream stream : from) {
            RedisFetcher.Page page = pages.getOrDefault(stream.key, new RedisFetcher.Page(List.of(), false));
            stream.take(page.entries(), batch);
            watcher.fetched(stream.key, page.reachesEnd() ? stream.cursor() : null);
        }
    }

    @Override
    public void acknowledge(Partition partition, long position) {
        RedisStream stream = shares.held().get(partition);
        if (stream != null) {
            stream.acknowledge(position);
        }
    }

    /** It asks Redis, since a stream that was read to its end may have new entries that the watcher hasn't seen yet. */
    @Override
    public boolean isCaughtUp() {
        return spec.followsAll()
                && shares.isSettled()
                && shares.held().values().stream().allMatch(stream -> {
                    String seen = watcher.lastIdOf(stream.key);
                    return seen != null
                            && redis.range(stream.key, seen, Range.Bound.unbounded(), 1)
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

    @Override
    public boolean limitsUnacknowledged() {
        return false;
    }
}
