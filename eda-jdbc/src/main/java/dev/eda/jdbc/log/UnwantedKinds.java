package dev.eda.jdbc.log;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Supplier;

/** The pairs of destination and type that a group has read for nothing, and that its queries therefore leave out. */
final class UnwantedKinds {

    /** In SQL, a row's kind. Its parameter is the separator. */
    static final String KIND = "concat(destination, ?, event_type)";

    /** No name has a control character. */
    static final String SEPARATOR = "\n";

    /** Types can come from outside, and each kind makes every query longer. */
    private static final int MAX_KINDS = 200;

    private record Kind(String destination, String eventType) {}

    private final Set<Kind> kinds = new LinkedHashSet<>();
    private Supplier<BiPredicate<String, String>> wanted = () -> (destination, eventType) -> true;

    void checkWith(Supplier<BiPredicate<String, String>> latest) {
        wanted = latest;
    }

    void add(String destination, String eventType) {
        if (kinds.size() < MAX_KINDS) {
            kinds.add(new Kind(destination, eventType));
        }
    }

    /** Those that nobody wants even now. */
    List<String> current() {
        if (!kinds.isEmpty()) {
            BiPredicate<String, String> isWanted = wanted.get();
            kinds.removeIf(kind -> isWanted.test(kind.destination(), kind.eventType()));
        }
        return kinds.stream()
                .map(kind -> kind.destination() + SEPARATOR + kind.eventType())
                .toList();
    }
}
