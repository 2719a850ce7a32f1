package dev.eda.deliver;

import dev.eda.EventEnvelope;
import dev.eda.spi.Mailbox;
import dev.eda.spi.Pages;
import dev.eda.spi.ParkedEvent;
import dev.eda.spi.Parking;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** The events in a group's {@link Mailbox}es that have failed or are waiting. */
public final class ParkedMail {

    private static final int PAGE = 500;

    public record Item(long id, String listenerId, EventEnvelope envelope, ParkedEvent.Status status) {}

    private final Parking parking;
    private final EventReader reader;
    private final Runnable onMadeDue;

    public ParkedMail(Parking parking, EventReader reader, Runnable onMadeDue) {
        this.parking = parking;
        this.reader = reader;
        this.onMadeDue = onMadeDue;
    }

    /** Oldest first, read a page at a time. */
    public Stream<Item> items() {
        return Pages.of(0, after -> parking.mail(after, PAGE), ParkedEvent::id)
                .flatMap(List::stream)
                .map(row -> new Item(row.id(), row.listenerId(), reader.asStored(row.received()), row.status()));
    }

    /** Replays a dead letter, or brings a retry forward. One that waits behind another keeps its place. */
    public void tryNow(long id) {
        if (parking.revive(List.of(id), ParkedEvent.State.WAITING) == 0) {
            parking.setDue(id, Instant.EPOCH);
        }
        onMadeDue.run();
    }
}
