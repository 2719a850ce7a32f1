package dev.eda.jpa;

import dev.eda.engine.ModuleContext;
import dev.eda.spi.Mailbox;
import dev.eda.store.Failure;
import dev.eda.store.Pages;
import dev.eda.store.ParkedEvent;
import dev.eda.store.Parking;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Incomplete publications are what is parked in the listeners' mailboxes. */
final class ParkedPublications implements EventPublicationRegistry {

    private static final int PAGE = 500;

    private final ModuleContext engine;

    ParkedPublications(ModuleContext engine) {
        this.engine = engine;
    }

    @Override
    public List<EventPublication> findIncomplete() {
        return parking().stream().flatMap(this::publications).toList();
    }

    /** A dead letter is replayed, and a retry brought forward. One that waits behind another keeps its place. */
    @Override
    public int resubmit(Predicate<EventPublication> chosen) {
        Parking parking = parking().orElse(null);
        if (parking == null) {
            return 0;
        }
        List<Long> ids = publications(parking)
                .filter(chosen)
                .map(publication -> Long.valueOf(publication.id()))
                .toList();
        for (long id : ids) {
            if (parking.revive(List.of(id), ParkedEvent.State.WAITING) == 0) {
                parking.setDue(id, Instant.EPOCH);
            }
        }
        engine.lookAtParking();
        return ids.size();
    }

    private Optional<Parking> parking() {
        return Optional.ofNullable(engine.storage())
                .map(storage -> storage.parking(engine.settings().groupOrApplication()));
    }

    private Stream<EventPublication> publications(Parking parking) {
        String tenant = engine.tenants().entered();
        return Pages.of(0, after -> parking.withPrefix(Mailbox.ROOT + "/", after, PAGE), ParkedEvent::id)
                .flatMap(List::stream)
                .filter(row ->
                        tenant == null || tenant.equals(row.received().message().tenant()))
                .map(this::publication);
    }

    private EventPublication publication(ParkedEvent row) {
        Failure failure = row.status().failure();
        return new EventPublication(
                Long.toString(row.id()),
                row.listenerId(),
                engine.reader().asStored(row.received()),
                row.status().attempts(),
                failure == null ? null : failure.exceptionClass() + ": " + failure.message(),
                row.status().state() == ParkedEvent.State.DEAD);
    }
}
