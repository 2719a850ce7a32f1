package dev.eda.operate;

import dev.eda.spi.GroupControl;
import dev.eda.spi.Pauses;
import dev.eda.spi.Progress;
import dev.eda.spi.Storage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Moves a group in time. All its instances let go first, so that no event is running across the change. */
final class GroupReset {

    /** Longer than a listener is waited for, and than the lease of an instance that has died. */
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Buses buses;
    private final String group;
    private final Instant time;
    private final List<GroupControl> transports;

    GroupReset(Buses buses, String group, Instant time) {
        this.buses = buses;
        this.group = group;
        this.time = time;
        this.transports = buses.providers().values().stream()
                .map(provider -> provider.transport().groups())
                .toList();
    }

    void check() {
        if (transports.isEmpty()) {
            throw new Refused("In memory, no events are kept to go back to.");
        }
        Assert.isTrue(buses.groups().contains(group), () -> "This application has the groups " + buses.groups());
        // A mistyped year would skip the whole backlog.
        Assert.isTrue(time.isBefore(Instant.now().plus(Duration.ofMinutes(1))), () -> time + " is in the future");
        buses.providers().forEach((name, provider) -> {
            if (provider.transport().history().isEmpty()) {
                throw new Refused("The provider " + name + " keeps no events to go back to.");
            }
        });
        Storage storage = buses.storage();
        if (storage != null && storage.maintenance().hasParkedSince(group, time)) {
            throw new Refused(
                    "Group " + group
                            + " has parked events from after that time, which would overtake those that come again. Replay or discard them first.");
        }
    }

    void run(Progress progress) {
        Storage storage = buses.storage();
        Runnable keepOthersStill = () -> {
            if (storage != null) {
                storage.pauses().pause(group, Pauses.WHOLE_GROUP);
            }
        };
        keepOthersStill.run();
        try {
            buses.withoutConsuming(
                    group,
                    () -> move(storage, new Progress() {
                        @Override
                        public void expect(long more) {
                            progress.expect(more);
                        }

                        @Override
                        public void advance(long done) {
                            keepOthersStill.run();
                            progress.advance(done);
                        }
                    }));
        } finally {
            if (storage != null) {
                storage.pauses().resume(group, Pauses.WHOLE_GROUP);
                buses.applyPauses();
            }
        }
    }

    private void move(@Nullable Storage storage, Progress progress) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (transports.stream().anyMatch(transport -> transport.isReading(group))) {
            if (storage == null || System.nanoTime() - deadline > 0) {
                throw new Refused("Another instance is still reading for group " + group + ". Stop it, and try again.");
            }
            progress.advance(0);
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(200));
        }
        check();
        // The receipts go first. If the job ends between the two steps, nothing is skipped as a duplicate.
        if (storage != null) {
            storage.maintenance().deleteReceipts(group, time, progress);
        }
        progress.advance(0);
        transports.forEach(transport -> transport.moveTo(group, time));
    }
}
