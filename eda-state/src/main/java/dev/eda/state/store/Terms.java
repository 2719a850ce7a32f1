package dev.eda.state.store;

import dev.eda.EventEnvelope;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What entries are filed under. The texts are part of the stored format. */
final class Terms {

    static final String ALL = "all";

    private Terms() {}

    static String destination(String destination) {
        return "destination\0" + destination;
    }

    static String id(EventEnvelope event) {
        return "id\0" + event.destination() + "\0" + event.eventId();
    }

    static String key(String destination, String key) {
        return "key\0" + destination + "\0" + key;
    }

    static String slot(String destination, String key, String slot) {
        return "slot\0" + destination + "\0" + key + "\0" + slot;
    }

    static String index(Index index, String value) {
        return "index\0" + index.name() + "\0" + value;
    }

    /** All but the slot's. */
    static List<String> of(EventEnvelope event, Map<Index, String> indexValues) {
        List<String> terms = new ArrayList<>(List.of(ALL, destination(event.destination()), id(event)));
        String key = Indexer.keyOf(event);
        if (key != null) {
            terms.add(key(event.destination(), key));
        }
        indexValues.forEach((index, value) -> terms.add(index(index, value)));
        return terms;
    }
}
