package dev.eda.state.journal;

import dev.eda.deliver.EventReader;
import dev.eda.state.follow.Bookmark;
import dev.eda.state.follow.Sink;
import dev.eda.state.store.MessageStore;
import dev.eda.state.store.Position;
import dev.eda.transport.Message;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Appends events to a journal's store. The store's positions are the journal's, and it passes over what another
 * instance has already appended. An event that can't be read is kept as a stand-in that holds its bytes.
 */
record Recording(MessageStore store, Set<String> destinations, Predicate<Message> wanted, EventReader reader)
        implements Sink {

    @Override
    public Bookmark restore() {
        return new Bookmark(storedPositions(), Map.of());
    }

    /** Entries can't be taken back. But a store in the provider's database has lost the same commits, and can go on. */
    @Override
    public Map<Partition, Long> startOver() {
        return storedPositions();
    }

    private Map<Partition, Long> storedPositions() {
        Map<Partition, Long> positions = new HashMap<>();
        destinations.forEach(destination -> store.latestPositions(destination).forEach((name, offset) -> {
            int slash = name.lastIndexOf('/');
            positions.put(new Partition(name.substring(0, slash), Integer.parseInt(name.substring(slash + 1))), offset);
        }));
        return positions;
    }

    @Override
    public void accept(List<Received> batch, boolean mayRepeat) {
        store.appendAll(batch.stream()
                .filter(received -> wanted.test(received.message()))
                .map(received -> new MessageStore.Input(
                        reader.asStored(received),
                        new Position(
                                received.partition().stream() + "/"
                                        + received.partition().number(),
                                received.position())))
                .toList());
    }
}
