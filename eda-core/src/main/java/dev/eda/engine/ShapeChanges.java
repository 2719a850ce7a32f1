package dev.eda.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.EdaConfigurationException;
import dev.eda.EdaListener;
import dev.eda.EventSerializationException;
import dev.eda.codec.EventClass;
import dev.eda.codec.RecordedShapes;
import dev.eda.codec.ShapeConflict;
import dev.eda.spi.PastReader;
import dev.eda.spi.Provider;
import dev.eda.store.Deployments.Placement;
import dev.eda.store.Storage;
import dev.eda.transport.History;
import dev.eda.transport.Membership;
import dev.eda.transport.Message;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Refuses a start whose event classes would misread events that the application still has to read. */
record ShapeChanges(
        EngineSettings settings,
        EngineParts parts,
        Memberships memberships,
        Storage storage,
        Map<String, Provider> providers) {

    private static final Duration POLL = Duration.ofMillis(200);

    /** Records the present shapes, and returns the renames that a later replay of old events may still meet. */
    List<ShapeConflict> check() {
        String owner = memberships.usual().group();
        byte[] before = storage.deployments()
                .shapes(owner)
                .or(this::shapesOfAPredecessor)
                .orElse("[]".getBytes(UTF_8));
        RecordedShapes shapes = new RecordedShapes(before, parts.eventClasses(), parts.payloads());
        for (ShapeConflict conflict : shapes.conflicts()) {
            String victims = isRead(conflict) ? victimsOf(conflict) : null;
            if (victims != null) {
                throw new EdaConfigurationException(conflict.problem() + " " + victims + ".", conflict.remedy());
            }
        }
        byte[] now = shapes.toJson();
        if (!Arrays.equals(now, before)) {
            storage.deployments().saveShapes(owner, now);
        }
        return shapes.renames().stream().filter(this::isRead).toList();
    }

    /** A renamed application whose listeners all have groups of their own just goes on in those. */
    private Optional<byte[]> shapesOfAPredecessor() {
        return storage.deployments().placements().stream()
                .filter(placement -> memberships.durableGroups().contains(placement.group()))
                .map(Placement::owner)
                .distinct()
                .flatMap(other -> storage.deployments().shapes(other).stream())
                .findFirst();
    }

    private boolean isRead(ShapeConflict conflict) {
        return parts.payloads().isRead(conflict.eventClass());
    }

    /** Says where the events are that would be misread, or returns null if there are none. */
    private @Nullable String victimsOf(ShapeConflict conflict) {
        Map<String, Boolean> groups = groupsThatHear(conflict.eventClass());
        String stored = conflict.misreadsNothingStored() ? null : storedVictimsOf(conflict, groups);
        if (stored == null
                && conflict.forbidsRunningBoth()
                && groups.keySet().stream().anyMatch(storage.maintenance()::isRunning)) {
            return "An instance with the former class is still running";
        }
        return stored;
    }

    private @Nullable String storedVictimsOf(ShapeConflict conflict, Map<String, Boolean> groups) {
        EventClass type = conflict.eventClass();
        Set<String> types = conflict.types();
        Predicate<Message> isMisread = message -> types.contains(message.eventType()) && isMisread(message, conflict);

        List<PastReader> pastReaders = parts.pastReaders().get();

        if (storage.deployments().waiting(types, groups).anyMatch(isMisread)) {
            return "Such events are still waiting to be handled, or are dead letters";
        }
        if (pastReaders.stream().flatMap(reader -> reader.storedEvents(types)).anyMatch(isMisread)) {
            return "The event store has such events";
        }
        Provider provider = providers.get(settings.providerOf(type.destination()));
        if (provider != null) {
            if (provider.backlog(groups.keySet(), type.destination()::equals).getOrDefault(type.destination(), 0L)
                    > 0) {
                return "Events of the destination '" + type.destination() + "' are still waiting on the broker";
            }
            if (pastReaders.stream()
                            .anyMatch(reader -> reader.followedDestinations().contains(type.destination()))
                    && provider.transport()
                            .history()
                            .filter(history -> has(history, type.destination(), isMisread))
                            .isPresent()) {
                return "A view is built from such events";
            }
        }
        return null;
    }

    private Map<String, Boolean> groupsThatHear(EventClass type) {
        return memberships.listeners().listeners().stream()
                .filter(listener -> listener.selectors().stream()
                        .flatMap(selector -> selector.patterns().stream())
                        .anyMatch(pattern -> pattern.matches(type.type())))
                .map(memberships::of)
                .filter(membership -> !membership.broadcast())
                .collect(Collectors.toMap(
                        Membership::group,
                        membership -> membership.start() != EdaListener.Start.LATEST,
                        Boolean::logicalOr));
    }

    /** What can't be read at all is a dead letter whatever the class. */
    private boolean isMisread(Message message, ShapeConflict conflict) {
        try {
            return conflict.misreads(parts.serializer().deserialize(message.body()), parts.payloads());
        } catch (EventSerializationException e) {
            return false;
        }
    }

    private static boolean has(History history, String destination, Predicate<Message> test) {
        Map<Partition, History.Span> spans = history.spans(Set.of(destination));
        try (History.Tail tail = history.open(Set.of(destination), Map.of())) {
            while (spans.entrySet().stream()
                    .anyMatch(span -> tail.positions().getOrDefault(span.getKey(), History.START)
                            < span.getValue().end())) {
                if (tail.poll(POLL).stream().map(Received::message).anyMatch(test)) {
                    return true;
                }
            }
            return false;
        }
    }
}
