package dev.eda.state.view;

import dev.eda.Digest;
import dev.eda.EventEnvelope;
import dev.eda.EventHeaders;
import dev.eda.TenantNames;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Recognizes what a relay has sent twice. A relay repeats at most its last batch, so it is enough to remember each
 * sender's latest events in each partition, however much other senders write meanwhile. Only a
 * relay that was frozen repeats them much later, and its successor has then marked the first copies.
 */
final class RecentIds {

    /** Twice a relay's batch. Between one and two of these are remembered. */
    private static final int GENERATION = 4_000;

    private static final int MAX_WINDOWS = 4_096;

    private static final class Window {
        private Set<Long> older = new HashSet<>();
        private Set<Long> newer = new HashSet<>();

        boolean contains(Long id) {
            return older.contains(id) || newer.contains(id);
        }

        boolean add(Long id) {
            if (older.contains(id) || !newer.add(id)) {
                return false;
            }
            if (newer.size() == GENERATION) {
                Set<Long> emptied = older;
                emptied.clear();
                older = newer;
                newer = emptied;
            }
            return true;
        }
    }

    private final Map<Long, Window> windows = new LinkedHashMap<>(16, 0.75f, true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<Long, Window> eldest) {
            return size() > MAX_WINDOWS;
        }
    };

    /** Remembers the event, and returns whether it is new. */
    boolean add(Received received, EventEnvelope event) {
        Partition partition = received.partition();
        long source = (partition.stream().hashCode() * 31L + partition.number()) * 0x9E3779B97F4A7C15L
                + event.headers().getOrDefault(EventHeaders.SENDER, "").hashCode();
        Long id = Digest.quick(TenantNames.idOf(event));
        boolean isNew = windows.computeIfAbsent(source, unused -> new Window()).add(id);
        // Marked events are few and have a window of their own, so that no number of others pushes them out.
        long ofMarked = ~source;
        if (received.resent()) {
            return windows.computeIfAbsent(ofMarked, unused -> new Window()).add(id) && isNew;
        }
        Window marked = windows.get(ofMarked);
        return isNew && (marked == null || !marked.contains(id));
    }

    void write(DataOutput out) throws IOException {
        out.writeInt(windows.size());
        for (Map.Entry<Long, Window> window : windows.entrySet()) {
            out.writeLong(window.getKey());
            for (Set<Long> ids : List.of(window.getValue().older, window.getValue().newer)) {
                out.writeInt(ids.size());
                for (long id : ids) {
                    out.writeLong(id);
                }
            }
        }
    }

    static RecentIds read(DataInput in) throws IOException {
        RecentIds recent = new RecentIds();
        for (int windows = in.readInt(); windows > 0; windows--) {
            Window window = new Window();
            recent.windows.put(in.readLong(), window);
            for (Set<Long> ids : List.of(window.older, window.newer)) {
                for (int left = in.readInt(); left > 0; left--) {
                    ids.add(in.readLong());
                }
            }
        }
        return recent;
    }
}
