package dev.eda.codec;

import dev.eda.EdaEvent;
import dev.eda.EventEnvelope;
import dev.eda.codec.ShapeChange.Kind;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.StringUtils;

/**
 * An event class that would misread its earlier events.
 *
 * @param subclass the name of its subclass, if only that one's events are misread
 */
public record ShapeConflict(
        EventClass eventClass, @Nullable String subclass, String formerType, List<ShapeChange> changes) {

    ShapeConflict(EventClass eventClass, String formerType, List<ShapeChange> changes) {
        this(eventClass, null, formerType, changes);
    }

    public String problem() {
        String what = subclass != null
                ? "The subclass " + subclass + " of '" + eventClass.type() + "' has changed. "
                : "The class " + eventClass.javaClass().getName() + " has changed, and is still version "
                        + eventClass.version() + " of '" + eventClass.type() + "'. ";
        return what + changes.stream().map(ShapeChange::problem).collect(Collectors.joining(" "));
    }

    /** An older version's fields aren't misread, since they go through an upcaster. */
    public boolean misreads(EventEnvelope event, Payloads payloads) {
        return (event.version() == eventClass.version() || changes.stream().anyMatch(ShapeChange::losesSubclass))
                && (subclass == null || subclass.equals(event.headers().get(EventClass.CLASS_HEADER)))
                && changes.stream().anyMatch(change -> change.affects().test(payloads.decrypted(event)));
    }

    public boolean misreadsNothingStored() {
        return changes.stream().allMatch(change -> change.kind() == Kind.ALIASED_RENAME);
    }

    /** Whether the former and the present class misread each other's events. */
    public boolean forbidsRunningBoth() {
        return changes.stream()
                .anyMatch(change -> change.kind() != Kind.LOST_ALIAS && change.kind() != Kind.REMOVED_SUBCLASS);
    }

    /** The types of the events that are misread. */
    public Set<String> types() {
        Set<String> types = new HashSet<>(Set.of(formerType));
        if (eventClass.answersTo(formerType)) {
            types.add(eventClass.type());
            types.addAll(eventClass.aliases());
        }
        return types;
    }

    public String remedy() {
        String own = changes.stream().map(ShapeChange::remedy).distinct().collect(Collectors.joining(", and "));
        if (subclass != null
                || misreadsNothingStored()
                || !AnnotatedElementUtils.hasAnnotation(eventClass.javaClass(), EdaEvent.class)) {
            return StringUtils.capitalize(own) + ".";
        }
        return "Set version = " + (eventClass.version() + 1)
                + " in its @EdaEvent and declare an Upcaster from version " + eventClass.version() + ". Or " + own
                + ".";
    }
}
