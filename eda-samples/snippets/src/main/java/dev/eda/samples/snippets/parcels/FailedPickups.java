package dev.eda.samples.snippets.parcels;

import dev.eda.DeadLettered;
import dev.eda.DeadLetters;
import dev.eda.EdaListener;
import dev.eda.EventPublisher;
import org.springframework.stereotype.Component;

@Component
class FailedPickups {

    private final DeadLetters deadLetters;
    private final EventPublisher events;

    FailedPickups(DeadLetters deadLetters, EventPublisher events) {
        this.deadLetters = deadLetters;
        this.events = events;
    }

    @EdaListener(condition = "#event.listenerId == 'carrier'")
    void on(DeadLettered notice) {
        deadLetters.find(notice.deadLetterId()).ifPresent(entry -> {
            ParcelPacked parcel = entry.envelope().payloadAs(ParcelPacked.class);
            events.publish(new PickupFailed(parcel.parcelId()));
            deadLetters.discard(entry.id());
        });
    }
}
