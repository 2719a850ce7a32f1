package dev.eda.spi;

import dev.eda.transport.Message;
import java.util.Set;
import java.util.stream.Stream;

/** A bean that reads old events again and again, so that the application's classes have to go on fitting them. */
public interface PastReader {

    /** The destinations that it may read from their beginning. */
    default Set<String> followedDestinations() {
        return Set.of();
    }

    /** The events of these types that it stores itself. */
    default Stream<Message> storedEvents(Set<String> types) {
        return Stream.empty();
    }
}
