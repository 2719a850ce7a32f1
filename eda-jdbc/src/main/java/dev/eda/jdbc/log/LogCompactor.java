package dev.eda.jdbc.log;

import dev.eda.Digest;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.MessageRows;
import dev.eda.jdbc.Statements;
import dev.eda.transport.CompactionKeys;
import dev.eda.transport.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the events that later ones have replaced, among those that every group has read. It passes each event once,
 * and keeps in a table where the last event of each slot is.
 */
public final class LogCompactor {

    private static final int BATCH = 1_000;

    private final Statements sql;
    private final String namespace;
    private final EventLog log;
    private final CompactionKeys slots;
    private final Destinations destinations;
    private final RetentionMarks retention;

    public LogCompactor(Database database, String namespace, EventLog log, CompactionKeys slots) {
        this.sql = database.slow();
        this.namespace = namespace;
        this.log = log;
        this.slots = slots;
        this.destinations = new Destinations(database, namespace);
        this.retention = new RetentionMarks(database, namespace);
    }

    /** Passes a bounded number of events, and returns whether there may be more. */
    public boolean compact() {
        boolean more = false;
        for (String destination : destinations.compacted()) {
            long bound = LogPositions.readByAll(sql, namespace, log.head());
            more |= retention.compactOn(destination, from -> compact(destination, from, bound)) < bound;
        }
        return more;
    }

    private long compact(String destination, long from, long bound) {
        long upTo = Math.max(from, Math.min(bound, from + LogReceiver.MAX_SPAN));
        MessageRows.Page<EventLog.Place> page = log.read(from, upTo, null, Set.of(destination), List.of(), BATCH);
        if (page.rows().isEmpty()) {
            return page.cut() ? from : upTo;
        }
        replace(destination, page.rows());
        return page.rows().get(page.rows().size() - 1).id();
    }

    private void replace(String destination, List<MessageRows.Row<EventLog.Place>> rows) {
        Map<String, Map<String, Long>> slotsByEntity = new HashMap<>();
        Set<String> deletedEntities = new HashSet<>();
        List<Long> replaced = new ArrayList<>();
        for (MessageRows.Row<EventLog.Place> row : rows) {
            Message message = row.message();
            if (message.key() == null) {
                continue;
            }
            String entity = Digest.of(namespace, destination, message.key());
            Map<String, Long> last = slotsByEntity.computeIfAbsent(entity, unused -> new HashMap<>());
            if (CompactionKeys.deletesKey(message)) {
                deletedEntities.add(entity);
                replaced.addAll(last.values());
                last.clear();
            }
            String slot = slots.of(message);
            Long earlier = slot == null ? null : last.put(Digest.of(entity, slot), row.id());
            if (earlier != null) {
                replaced.add(earlier);
            }
        }
        List<@Nullable Object[]> latest = new ArrayList<>();
        slotsByEntity.forEach(
                (entity, last) -> last.forEach((slot, position) -> latest.add(new Object[] {slot, entity, position})));

        replaced.addAll(forget(
                "slot",
                slotsByEntity.values().stream()
                        .flatMap(last -> last.keySet().stream())
                        .toList()));
        replaced.addAll(forget("entity", List.copyOf(deletedEntities)));
        sql.deleteByIds("eda_log", "pos", replaced);
        sql.insertAll("eda_slot (slot, entity, pos)", latest);
    }

    /** Deletes rows of the slots' table, and returns their positions. */
    private List<Long> forget(String column, List<String> values) {
        Map<String, Long> positions = sql.map(
                "select slot, pos from eda_slot where " + column + " in (?)",
                (row, n) -> Map.entry(row.getString(1), row.getLong(2)),
                values);
        sql.deleteByIds("eda_slot", "slot", List.copyOf(positions.keySet()));
        return List.copyOf(positions.values());
    }
}
