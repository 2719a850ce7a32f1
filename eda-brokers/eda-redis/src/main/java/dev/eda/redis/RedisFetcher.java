package dev.eda.redis;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.data.redis.connection.stream.ByteRecord;
import org.springframework.data.redis.connection.stream.RecordId;
import org.springframework.data.redis.connection.stream.StreamReadOptions;
import org.springframework.data.redis.connection.stream.StreamRecords;

/** Fetches the next entries of several streams, up to a few megabytes in all. One thread uses it. */
final class RedisFetcher {

    record Page(List<ByteRecord> entries, boolean reachesEnd) {}

    /** These two are the limits of one stream in {@code fetch.lua}. */
    private static final int MAX_COUNT = 500;

    private static final int STREAM_BYTES = 1 << 20;

    private static final int STREAMS_A_READ = 4;

    private final Redis redis;

    /**
     * The streams with a backlog of small entries, which are read by number alone. The script that counts bytes costs
     * Redis over ten times as much for each entry.
     */
    private final Set<String> dense = new HashSet<>();

    /** Each fetch begins with another stream, or one with large entries would keep those behind it waiting. */
    private int turn;

    RedisFetcher(Redis redis) {
        this.redis = redis;
    }

    /** Reads from after the given ids. A stream for which there was no room is missing from the result. */
    Map<String, Page> fetch(Map<String, String> lastIds) {
        List<String> streams = new ArrayList<>(lastIds.keySet());
        Collections.rotate(streams, turn++);
        Map<String, Page> pages = byBytes(
                streams.stream().filter(stream -> !dense.contains(stream)).toList(), lastIds);
        pages.putAll(byNumber(
                streams.stream().filter(dense::contains).limit(STREAMS_A_READ).toList(), lastIds));
        dense.removeAll(pages.keySet());
        pages.forEach((stream, page) -> {
            if (isDense(page)) {
                dense.add(stream);
            }
        });
        return pages;
    }

    private static boolean isDense(Page page) {
        return page.entries().size() == MAX_COUNT
                && page.entries().stream()
                                .flatMap(entry -> entry.getValue().values().stream())
                                .mapToLong(value -> value.length)
                                .sum()
                        < STREAM_BYTES;
    }

    private Map<String, Page> byNumber(List<String> streams, Map<String, String> lastIds) {
        if (streams.isEmpty()) {
            return Map.of();
        }
        Map<String, String> chosen = new HashMap<>(lastIds);
        chosen.keySet().retainAll(streams);
        Map<String, List<ByteRecord>> found = requireNonNull(redis.call(connection ->
                Redis.read(connection, chosen, StreamReadOptions.empty().count(MAX_COUNT))));
        Map<String, Page> pages = new HashMap<>();
        for (String stream : streams) {
            List<ByteRecord> entries = found.getOrDefault(stream, List.of());
            pages.put(stream, new Page(entries, entries.size() < MAX_COUNT));
        }
        return pages;
    }

    private Map<String, Page> byBytes(List<String> streams, Map<String, String> lastIds) {
        List<?> reply = streams.isEmpty()
                ? List.of()
                : redis.run(
                        Redis.Script.FETCH,
                        streams,
                        streams.stream().map(lastIds::get).toList());
        Map<String, Page> pages = new HashMap<>();
        for (int i = 0; i < reply.size(); i++) {
            List<?> found = (List<?>) reply.get(i);
            pages.put(
                    streams.get(i),
                    new Page(
                            found.stream()
                                    .skip(1)
                                    .map(entry -> entryOf((List<?>) entry))
                                    .toList(),
                            found.get(0).equals(1L)));
        }
        return pages;
    }

    @SuppressWarnings("ArrayAsKeyOfSetOrMap") // The client's record has such a map, which is only iterated over.
    private static ByteRecord entryOf(List<?> entry) {
        List<?> namesAndValues = (List<?>) entry.get(1);
        Map<byte[], byte[]> fields = new LinkedHashMap<>(8);
        for (int i = 0; i < namesAndValues.size(); i += 2) {
            fields.put((byte[]) namesAndValues.get(i), (byte[]) namesAndValues.get(i + 1));
        }
        return StreamRecords.rawBytes(fields).withId(RecordId.of(Redis.text(entry.get(0))));
    }
}
