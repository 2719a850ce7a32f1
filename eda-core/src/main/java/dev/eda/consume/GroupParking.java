package dev.eda.consume;

import dev.eda.EventEnvelope;
import dev.eda.deliver.ConsumerContext;
import dev.eda.deliver.ParkedChains;
import dev.eda.listener.Recipient;
import dev.eda.listener.Routes;
import dev.eda.store.ParkedEvent;
import dev.eda.store.Parking;
import java.time.Instant;
import java.util.function.Supplier;

/** The parts that a group's tasks need in order to park events and to run parked ones. */
record GroupParking(
        Parking store,
        ParkedChains chains,
        ParkingWriter writer,
        RowLeases leases,
        ListenerOrder order,
        CrashGuard crashes,
        DueTimes dueTimes,
        Supplier<Routes> routes,
        ConsumerContext context) {

    /** Makes known what a failed attempt has left in a row: the time of its retry, or a dead letter. */
    void announce(long id, Recipient recipient, EventEnvelope event, ParkedEvent.Status status, Throwable cause) {
        Instant dueAt = status.dueAt();
        if (dueAt != null) {
            dueTimes.expect(dueAt);
        } else {
            context.reporter().report(id, recipient.listener().id(), event, status, cause);
        }
    }

    /**
     * Ends a row that was handled under a lease. Its partition may have moved meanwhile, and only the partition's owner
     * can safely remove it and release the row behind it.
     */
    void discard(long id) {
        store.update(id, new ParkedEvent.Status(ParkedEvent.State.DISCARDED, Instant.EPOCH, 0, false, null));
        dueTimes.lookNow();
    }
}
