package dev.eda.redis;

import static java.util.Objects.requireNonNull;

import dev.eda.EdaConfigurationException;
import dev.eda.transport.History;
import dev.eda.transport.InboundMessage;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import dev.eda.transport.Topic;
import dev.eda.transport.TopicResolver;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.springframework.data.redis.connection.stream.ByteRecord;
import org.springframework.util.Assert;

/** Reads streams from given entries, outside any consumer group. A position holds both parts of an entry's id. */
record RedisHistory(TopicResolver resolver, Redis redis, RedisKeys keys, RedisHousekeeping housekeeping)
        implements History {

    /** Enough for a million entries in a millisecond, and it leaves room for times up to the year 2248. */
    private static final int SEQUENCE_BITS = 20;

    private record Source(Topic topic, Partition partition) {}

    @Override
    public RetentionKind retentionKind(String destination) {
        return RetentionKind.of(resolver.find(destination)
                .filter(topic -> !topic.isForeign())
                .map(topic -> housekeeping.read(keys.retention()).get(destination))
                .map(Duration::ofMillis)
                .orElse(null));
    }

    @Override
    public Map<Partition, Span> spans(Set<String> destinations) {
        Map<Partition, Span> spans = new HashMap<>();
        destinations.forEach(destination -> spans.putAll(spansOf(resolver.ready(destination))));
        return spans;
    }

    private Map<Partition, Span> spansOf(Topic topic) {
        housekeeping.start();
        Map<Partition, Span> spans = new HashMap<>();
        for (int number = 0; number < topic.partitions(); number++) {
            List<String> found = redis
                    .run(
                            Redis.Script.SPANS,
                            List.of(keys.stream(topic, number), keys.history()),
                            List.of(UUID.randomUUID().toString().substring(0, 8)))
                    .stream()
                    .map(Redis::text)
                    .toList();
            if (found.isEmpty()) {
                throw new EdaConfigurationException(
                        "This Redis can't tell whether a stream has lost entries.", "Use Redis 7 or later.");
            }
            spans.put(
                    topic.partition(found.get(0), number),
                    new Span(
                            found.get(1).isEmpty() ? START : position(found.get(1)),
                            position(found.get(3)),
                            position(found.get(2))));
        }
        return spans;
    }

    @Override
    public Tail open(Set<String> destinations, Map<Partition, Long> from) {
        Map<String, Source> sources = new HashMap<>();
        Map<Partition, Long> positions = new HashMap<>();
        for (String destination : destinations) {
            Topic topic = resolver.ready(destination);
            for (Partition partition : spansOf(topic).keySet()) {
                sources.put(keys.stream(topic, partition.number()), new Source(topic, partition));
                positions.put(partition, Math.max(0, from.getOrDefault(partition, START)));
            }
        }
        Redis own = redis.withOwnConnection();
        RedisFetcher fetcher = new RedisFetcher(own);
        return new Tail() {

            @Override
            public List<Received> poll(Duration wait) {
                Map<String, String> lastIds = new HashMap<>();
                sources.forEach(
                        (stream, source) -> lastIds.put(stream, id(requireNonNull(positions.get(source.partition())))));
                List<InboundMessage> batch = new ArrayList<>();
                Map<String, RedisFetcher.Page> pages = fetcher.fetch(lastIds);
                if (!wait.isZero()
                        && pages.values().stream()
                                .allMatch(page -> page.entries().isEmpty())
                        && !own.awaitEntries(lastIds, wait).isEmpty()) {
                    pages = fetcher.fetch(lastIds);
                }
                pages.forEach((stream, page) -> {
                    Source source = requireNonNull(sources.get(stream));
                    for (ByteRecord entry : page.entries()) {
                        long position = position(entry.getId().getValue());
                        batch.add(RedisEntries.read(source.topic(), source.partition(), position, stream, entry));
                        positions.put(source.partition(), position);
                    }
                });

                return resolver.decode(batch);
            }

            @Override
            public Map<Partition, Long> positions() {
                return positions;
            }

            @Override
            public void close() {
                own.close();
            }
        };
    }

    @Override
    public void moveGroup(String group, Instant time) {
        new RedisGroupAdmin(resolver, redis, keys).moveTo(group, time);
    }

    @Override
    public boolean mayRepeat() {
        return true;
    }

    private static long position(String id) {
        int dash = id.indexOf('-');
        long time = Long.parseLong(id, 0, dash, 10);
        long sequence = Long.parseLong(id, dash + 1, id.length(), 10);
        Assert.state(sequence >> SEQUENCE_BITS == 0, () -> "The entry id " + id + " wasn't chosen by Redis's clock");
        return Math.multiplyExact(time, 1L << SEQUENCE_BITS) + sequence;
    }

    private static String id(long position) {
        return (position >> SEQUENCE_BITS) + "-" + (position & ((1 << SEQUENCE_BITS) - 1));
    }
}
