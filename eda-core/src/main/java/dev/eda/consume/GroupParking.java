package dev.eda.consume;

import dev.eda.EventEnvelope;
import dev.eda.deliver.ConsumerContext;
import dev.eda.deliver.ParkedChains;
import dev.eda.listener.Routes;
import dev.eda.store.ParkedEvent;
import dev.eda.store.Parking;
import java.time.Instant;
import java.util.OptionalLong;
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

    /** Parks an event whose attempt has failed. */
    void addFailed(ParkedEvent row, EventEnvelope event, Throwable cause) {
        try {
            storeFailure(() -> store.add(row), row.listenerId(), event, row.status(), cause);
        } finally {
            chains.added(row.chain());
        }
    }

    /** The same for one that has a row. Returns false if that has gone. */
    boolean updateFailed(long id, String listenerId, EventEnvelope event, ParkedEvent.Status status, Throwable cause) {
        return storeFailure(
                () -> store.update(id, status) ? OptionalLong.of(id) : OptionalLong.empty(),
                listenerId,
                event,
                status,
                cause);
    }

    /** Makes known what the write leaves in the row: the time of its retry, or a dead letter. */
    private boolean storeFailure(
            Supplier<OptionalLong> write,
            String listenerId,
            EventEnvelope event,
            ParkedEvent.Status status,
            Throwable cause) {
        Instant dueAt = status.dueAt();
        if (dueAt == null) {
            return context.reporter().storeAndReport(write, listenerId, event, status, cause);
        }
        boolean stored = write.get().isPresent();
        dueTimes.expect(dueAt);
        return stored;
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
