package dev.eda.operate;

import dev.eda.engine.Engine;
import dev.eda.store.Pauses;
import dev.eda.store.Progress;
import dev.eda.store.Storage;
import dev.eda.transport.GroupAdmin;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Moves a group in time. All its instances let go first, so that no event is running across the change. */
final class GroupReset {

    /** Longer than a listener is waited for, and than the lease of an instance that has died. */
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(60);

    private final Engine engine;
    private final Workers workers;
    private final String group;
    private final Instant time;
    private final List<GroupAdmin> transports;

    GroupReset(Engine engine, String group, Instant time) {
        this.engine = engine;
        this.workers = engine.workers();
        this.group = group;
        this.time = time;
        this.transports = engine.providers().all().values().stream()
                .map(provider -> provider.groups())
                .toList();
    }

    void check() {
        if (transports.isEmpty()) {
            throw new Refused("In memory, no events are kept to go back to.");
        }
        Assert.isTrue(
                engine.consumers().groups().contains(group),
                () -> "This application has the groups " + engine.consumers().groups());
        // A mistyped year would skip the whole backlog.
        Assert.isTrue(
                time.isBefore(workers.clock().now().plus(Duration.ofMinutes(1))), () -> time + " is in the future");
        engine.providers().all().forEach((name, provider) -> {
            if (provider.transport().history().isEmpty()) {
                throw new Refused("The provider " + name + " keeps no events to go back to.");
            }
        });
        Storage storage = engine.storage();
        if (storage != null && storage.maintenance().hasParkedSince(group, time)) {
            throw new Refused(
                    "Group " + group
                            + " has parked events from after that time, which would overtake those that come again. Replay or discard them first.");
        }
    }

    void run(Progress progress) {
        Storage storage = engine.storage();
        Runnable keepOthersStill = () -> {
            if (storage != null) {
                storage.pauses().pause(group, Pauses.WHOLE_GROUP);
            }
        };
        keepOthersStill.run();
        try {
            engine.consumers()
                    .withoutConsuming(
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
                engine.consumers().applyPauses();
            }
        }
    }

    private void move(@Nullable Storage storage, Progress progress) {
        Stopwatch waited = workers.stopwatch();
        while (transports.stream().anyMatch(transport -> transport.isReading(group))) {
            if (storage == null || waited.hasReached(STOP_TIMEOUT)) {
                throw new Refused("Another instance is still reading for group " + group + ". Stop it, and try again.");
            }
            progress.advance(0);
            workers.pause(Duration.ofMillis(200));
        }
        check();
        // The receipts go first. If the job ends between the two steps, nothing is skipped as a duplicate.
        if (storage != null) {
            storage.maintenance().deleteReceipts(group, time, progress);
        }
        progress.advance(0);
        engine.providers()
                .all()
                .values()
                .forEach(
                        provider -> provider.transport().history().orElseThrow().moveGroup(group, time));
    }
}
