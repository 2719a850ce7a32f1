package dev.eda.codec;

import java.util.Map;
import java.util.function.Predicate;

/**
 * A change of an event class by which events are misread.
 *
 * @param problem what has changed, in a sentence that names the field
 * @param remedy what would make this very change safe, apart from a new version
 * @param affects whether a payload is one of those that the present class misreads
 */
public record ShapeChange(String problem, String remedy, Kind kind, Predicate<Map<String, Object>> affects) {

    public enum Kind {
        /** Earlier events can't be read. */
        UNREADABLE,
        /** A field seems to have another name, which no attempt to read the event would notice. */
        RENAME,
        /** Only events from before the former class are misread, since that wrote the present name already. */
        LOST_ALIAS,
        /** Earlier events are read, but the former class misreads what the present one writes. */
        ALIASED_RENAME,
        /** The events of a subclass, of whatever version, would be read as its superclass. */
        RENAMED_SUBCLASS,
        /** The same, but nothing has taken its place. That is how a rollback looks, and a subclass long unused. */
        REMOVED_SUBCLASS
    }

    boolean losesSubclass() {
        return kind == Kind.RENAMED_SUBCLASS || kind == Kind.REMOVED_SUBCLASS;
    }

    boolean leavesNulls() {
        return kind == Kind.RENAME || kind == Kind.LOST_ALIAS;
    }
}
