package dev.eda.cqrs.store;

import dev.eda.TenantNames;
import dev.eda.cqrs.StoredEvent;
import dev.eda.spi.Outgoing;
import java.util.List;
import java.util.stream.IntStream;

/** Published events, which are to follow that version in their stream. */
public record Append(String stream, long afterVersion, List<Outgoing> events) {

    public static final Append NONE = new Append("", 0, List.of());

    public List<StoredEvent> stored() {
        return IntStream.range(0, events.size())
                .mapToObj(i -> new StoredEvent(
                        TenantNames.withoutPrefix(stream),
                        afterVersion + i + 1,
                        events.get(i).envelope()))
                .toList();
    }
}
