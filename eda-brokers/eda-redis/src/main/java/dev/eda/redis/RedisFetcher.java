package dev.eda.redis;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.data.redis.connection.stream.ByteRecord;
import org.springframework.data.redis.connection.stream.RecordId;
import org.springframework.data.redis.connection.stream.StreamRecords;

/** Fetches the next entries of several streams, up to a few megabytes in all. One thread uses it. */
final class RedisFetcher {

    record Page(List<ByteRecord> entries, boolean reachesEnd) {}

    private final Redis redis;

    /** Each fetch begins with another stream, or one with large entries would keep those behind it waiting. */
    private int turn;

    RedisFetcher(Redis redis) {
        this.redis = redis;
    }

    /** Reads from after the given ids. A stream for which there was no room is missing from the result. */
    Map<String, Page> fetch(Map<String, String> lastIds) {
        if (lastIds.isEmpty()) {
            return Map.of();
        }
        List<String> streams = new ArrayList<>(lastIds.keySet());
        Collections.rotate(streams, turn++);
        List<?> reply = redis.run(
                Redis.Script.FETCH, streams, streams.stream().map(lastIds::get).toList());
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
