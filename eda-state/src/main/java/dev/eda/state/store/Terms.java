package dev.eda.state.store;

import dev.eda.EventEnvelope;
import dev.eda.TenantNames;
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
        return "id\0" + event.destination() + "\0" + TenantNames.idOf(event);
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
        List<String> terms = new ArrayList<>(List.of(ALL, destination(event.destination())));
        indexValues.forEach((index, value) -> terms.add(index(index, value)));
        if (event.tenant() != null) {
            List.copyOf(terms).forEach(term -> terms.add(TenantNames.prefixed(event.tenant(), term)));
        }
        terms.add(id(event));
        String key = TenantNames.keyOf(event);
        if (key != null) {
            terms.add(key(event.destination(), key));
        }
        return terms;
    }
}
