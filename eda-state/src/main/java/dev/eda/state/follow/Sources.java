package dev.eda.state.follow;

import dev.eda.EdaConfigurationException;
import dev.eda.engine.ModuleContext;
import dev.eda.spi.Provider;
import dev.eda.transport.History;
import dev.eda.transport.Partition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The destinations that one view or journal reads, and the checks that their history is whole. Thread-safe. */
public final class Sources {

    /** Those of the destinations that are on one provider. */
    record Source(String name, History history, Set<String> destinations) {

        boolean holds(History.@Nullable Mark mark) {
            return mark == null || history.unchangedUpTo(mark) == mark.position();
        }
    }

    private final ModuleContext engine;
    private final String reader;
    private final int version;
    private final boolean takesCompacted;
    private final List<Source> all = new ArrayList<>();

    /** The {@code reader} is named in errors, as in "view 'products'". */
    public Sources(ModuleContext engine, String reader, int version, Set<String> destinations, boolean takesCompacted) {
        this.engine = engine;
        this.reader = reader;
        this.version = version;
        this.takesCompacted = takesCompacted;
        destinations.stream()
                .collect(Collectors.groupingBy(engine.settings()::providerOf, Collectors.toCollection(TreeSet::new)))
                .forEach((name, own) -> {
                    Provider provider = engine.providerOf(own.first()).orElse(null);
                    History history = provider == null
                            ? null
                            : provider.transport().history().orElse(null);
                    if (history == null) {
                        throw new EdaConfigurationException(
                                "The " + reader + " reads '" + own.first() + "', which is on the provider " + name
                                        + ", where events are gone once they have been handled.",
                                "Set eda.destinations." + own.first()
                                        + ".provider, or eda.provider, to database, kafka or redis.");
                    }
                    all.add(new Source(name, history, own));
                });
    }

    String reader() {
        return reader;
    }

    /** Whether an event before these positions may have been replaced, unread, by one beyond them. */
    boolean isCompactedBeyond(Map<Partition, Long> positions) {
        return takesCompacted
                && spans().anyMatch(span -> Math.min(
                                span.getValue().compactedUpTo(), span.getValue().end())
                        > positions.getOrDefault(span.getKey(), History.START));
    }

    List<Source> all() {
        return all;
    }

    /** The tenant of the thread that is about to wait. */
    @Nullable
    String callersTenant() {
        return engine.tenants().entered();
    }

    /** A test for whether the providers have all that this application has committed by now, in the shared database and in that tenant's. */
    BooleanSupplier sentSoFar(@Nullable String tenant) {
        List<BooleanSupplier> tests = all.stream()
                .map(source -> engine.sentSoFar(tenant, source.name(), source.destinations()))
                .toList();
        return () -> tests.stream().allMatch(BooleanSupplier::getAsBoolean);
    }

    Map<Partition, Long> ends() {
        return spans().collect(Collectors.toMap(
                Map.Entry::getKey, span -> span.getValue().end()));
    }

    private Stream<Map.Entry<Partition, History.Span>> spans() {
        return all.stream().flatMap(source -> source.history().spans(source.destinations()).entrySet().stream());
    }

    /**
     * Checks that all events after the positions are there and will stay, and returns the partitions.
     *
     * @throws EdaConfigurationException if not
     */
    Set<Partition> verify(Map<Partition, Long> positions) {
        Set<Partition> partitions = new HashSet<>();
        for (Source source : all) {
            for (String destination : source.destinations()) {
                Map<Partition, History.Span> spans = source.history().spans(Set.of(destination));
                verifyRetention(destination, source.history().retentionKind(destination));
                spans.forEach((partition, span) ->
                        verifySpan(destination, positions.getOrDefault(partition, History.START), span));
                partitions.addAll(spans.keySet());
            }
        }
        verifyAmong(partitions, positions);
        return partitions;
    }

    /** Checks that the positions are of these very destinations, and not of others with the same names. */
    void verifySameHistory(Map<Partition, Long> positions) {
        verifyAmong(ends().keySet(), positions);
    }

    private void verifyAmong(Set<Partition> partitions, Map<Partition, Long> positions) {
        for (Partition partition : positions.keySet()) {
            if (!partitions.contains(partition)) {
                throw replaced(partition.stream());
            }
        }
    }

    /** Whether no provider has lost what it had at its mark. */
    boolean hold(Map<String, History.Mark> marks) {
        return all.stream().allMatch(source -> source.holds(marks.get(source.name())));
    }

    /** Checks that the positions lie before whatever the providers have lost since their marks. */
    void verifyBeforeLoss(Map<Partition, Long> positions, Map<String, History.Mark> marks) {
        for (Source source : all) {
            History.Mark mark = marks.get(source.name());
            if (mark != null) {
                long unchanged = source.history().unchangedUpTo(mark);
                for (String destination : source.destinations()) {
                    if (source.history().spans(Set.of(destination)).keySet().stream()
                            .anyMatch(partition -> positions.getOrDefault(partition, History.START) > unchanged)) {
                        throw replaced(destination);
                    }
                }
            }
        }
    }

    /** A reader that has kept no positions would take a new provider's events for all. */
    void verifyUnmoved(Origins origins) {
        for (Source source : all) {
            for (String destination : source.destinations()) {
                String first = origins.firstProvider(reader, version, destination, source.name());
                if (!first.equals(source.name())) {
                    throw new EdaConfigurationException(
                            "The " + reader + " needs all events of '" + destination + "', which has moved from "
                                    + first + " to " + source.name() + " without them.",
                            "Set eda.destinations." + destination + ".provider=" + first
                                    + ". To start over from what it has now, raise the view's version(), or give the journal another name.");
                }
            }
        }
    }

    private void verifyRetention(String destination, History.RetentionKind retentionKind) {
        String retention = "eda.destinations." + destination + ".retention";
        if (retentionKind == History.RetentionKind.FOR_A_WHILE) {
            throw new EdaConfigurationException(
                    "The " + reader + " needs all events of '" + destination + "', which are deleted after a while.",
                    "Set " + retention
                            + " to forever or compact. For somebody else's topic, have its owner keep everything.");
        }
        if (retentionKind == History.RetentionKind.COMPACTED && !takesCompacted) {
            throw new EdaConfigurationException(
                    "The " + reader + " reads '" + destination + "', which is compacted (" + retention
                            + "). A fold that counts or adds would miss the replaced events.",
                    "If its folds only replace values, declare that with foldsReplace(). Otherwise read a destination whose retention is forever.");
        }
    }

    private void verifySpan(String destination, long position, History.Span span) {
        if (position < span.lostUpTo()) {
            throw new EdaConfigurationException(
                    "The " + reader + " needs all events of '" + destination
                            + "', and some that it hasn't read have been deleted.",
                    "Publish the data again to a new destination, with eda.destinations.<name>.retention set to forever or compact from the start.");
        }
        if (position > span.end()) {
            throw replaced(destination);
        }
    }

    private EdaConfigurationException replaced(String stream) {
        return new EdaConfigurationException(
                "The " + reader + " has read events that '" + stream
                        + "' no longer has: it has been created anew, restored from a backup, cut short by a failover, or moved to another provider.",
                "To start over from what it has now, raise the view's version(), or give the journal another name or store.");
    }
}
