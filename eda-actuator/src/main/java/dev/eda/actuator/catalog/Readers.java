package dev.eda.actuator.catalog;

import dev.eda.codec.EventClass;
import dev.eda.spi.EventPattern;
import dev.eda.spi.Selector;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A bean by which a module names what reads events without being one of the bus's listeners. */
@FunctionalInterface
public interface Readers {

    enum Kind {
        VIEW,
        AGGREGATE,
        PROJECTOR
    }

    /**
     * A view, an aggregate or a projector.
     *
     * @param listenerIds those under which its attempts are counted
     * @param progress may ask the database
     */
    record Reader(
            Kind kind, String name, List<Selector> selectors, Set<String> listenerIds, Supplier<Progress> progress) {

        /** One that takes the events of these classes, and those that match the patterns in the destinations. */
        public Reader(
                Kind kind,
                String name,
                List<EventClass> classes,
                Set<EventPattern> patterns,
                Set<String> destinations) {
            this(
                    kind,
                    name,
                    List.of(new Selector(
                            Stream.concat(
                                            classes.stream().map(each -> EventPattern.literal(each.type())),
                                            patterns.stream())
                                    .toList(),
                            destinations,
                            classes.stream().map(EventClass::javaClass).collect(Collectors.toSet()),
                            0,
                            null)),
                    Set.of(),
                    () -> new Progress(0, null));
        }
    }

    record Progress(long backlog, @Nullable Stuck stuck) {}

    /**
     * Why a reader stands still.
     *
     * @param text a sentence that holds nothing of any event's content
     * @param message the exception's, which may
     */
    record Stuck(
            String text, @Nullable Instant since, @Nullable String message) {}

    List<Reader> readers();
}
