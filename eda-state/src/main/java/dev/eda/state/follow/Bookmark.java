package dev.eda.state.follow;

import dev.eda.transport.History;
import dev.eda.transport.Partition;
import java.util.Map;

/**
 * How far a reader has come.
 *
 * @param marks by provider, for those whose positions can come to hold other events
 */
public record Bookmark(Map<Partition, Long> positions, Map<String, History.Mark> marks) {

    public static final Bookmark NONE = new Bookmark(Map.of(), Map.of());
}
