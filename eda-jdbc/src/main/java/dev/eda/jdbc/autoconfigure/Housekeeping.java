package dev.eda.jdbc.autoconfigure;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.log.LogCompactor;
import dev.eda.jdbc.log.LogPruner;
import dev.eda.jdbc.store.ChainRepair;
import dev.eda.jdbc.store.ReceiptPruner;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Loop;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Prunes the tables once a minute, in small batches. It is safe for every instance to do so at once. */
final class Housekeeping {

    private static final Duration INTERVAL = Duration.ofMinutes(1);

    private final Database database;
    private final Duration receiptRetention;
    private final EngineClock clock;
    private final LogPruner logPruner;
    private final Set<String> groups = ConcurrentHashMap.newKeySet();
    private final Loop loop;
    private boolean catchingUp;
    private volatile boolean onBrokers;
    private volatile @Nullable LogCompactor compactor;

    Housekeeping(Database database, String namespace, Duration receiptRetention, Workers workers) {
        this.loop = workers.loop("eda-housekeeping", this::round);
        this.database = database;
        this.receiptRetention = receiptRetention;
        this.clock = workers.clock();
        this.logPruner = new LogPruner(database, namespace);
        clock.onAdvance(loop::wakeUp);
    }

    void addGroup(String group) {
        groups.add(group);
    }

    void compactWith(LogCompactor ofTheLog) {
        compactor = ofTheLog;
    }

    void expectBrokers() {
        onBrokers = true;
    }

    /** For a tenant's own database, which can't see what has yet to be delivered. Returns whether there may be more. */
    boolean pruneReceiptsIn(Database ofTenant) {
        boolean leavesMore = false;
        for (String group : groups) {
            leavesMore |= new ReceiptPruner(ofTenant, group, clock).prune(receiptRetention, true);
        }
        return leavesMore;
    }

    void start() {
        loop.start();
    }

    void stop() {
        loop.stop(Duration.ofSeconds(5));
    }

    /** A step that fails doesn't keep the others from their tables. */
    private Duration round() {
        List<BooleanSupplier> steps = new ArrayList<>();
        if (!catchingUp) {
            steps.add(this::tidy);
        }
        steps.add(() -> logPruner.prune(clock.now()));
        LogCompactor compacting = compactor;
        if (compacting != null) {
            steps.add(compacting::compact);
        }
        groups.forEach(
                group -> steps.add(() -> new ReceiptPruner(database, group, clock).prune(receiptRetention, onBrokers)));
        catchingUp = false;
        RuntimeException failure = null;
        for (BooleanSupplier leavesMore : steps) {
            try {
                catchingUp |= leavesMore.getAsBoolean();
            } catch (RuntimeException e) {
                failure = failure == null ? e : failure;
            }
        }
        if (failure != null) {
            throw failure;
        }
        return catchingUp ? Duration.ZERO : INTERVAL;
    }

    private boolean tidy() {
        // These are the rows of instances that are long gone.
        for (String table : List.of("eda_roster", "eda_member")) {
            database.own()
                    .update(
                            "delete from " + table + " where expires_at < {now} - ?",
                            Duration.ofDays(1).toMillis());
        }
        database.own().update("delete from eda_report where expires_at < {now}");
        // Tenants and endpoints come and go. A reservation that has run out means the same as none.
        database.own()
                .update(
                        "delete from eda_rate where reserved_until < ({now} - ?) * 1000",
                        Duration.ofDays(1).toMillis());
        groups.forEach(group -> new ChainRepair(database, group).tidy());
        return false;
    }

    Duration receiptRetention() {
        return receiptRetention;
    }
}
