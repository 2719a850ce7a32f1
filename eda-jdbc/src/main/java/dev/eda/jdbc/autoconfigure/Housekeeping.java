package dev.eda.jdbc.autoconfigure;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.log.LogCompactor;
import dev.eda.jdbc.log.LogPruner;
import dev.eda.jdbc.store.ChainRepair;
import dev.eda.jdbc.store.JdbcReceipts;
import dev.eda.jdbc.store.JdbcRoster;
import dev.eda.spi.EngineClock;
import dev.eda.spi.Loop;
import dev.eda.spi.Workers;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Prunes the tables once a minute, in small batches. Every instance does, and they do no harm to each other. */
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

    void lookAfter(String group) {
        groups.add(group);
    }

    void compactWith(LogCompactor ofTheLog) {
        compactor = ofTheLog;
    }

    void expectBrokers() {
        onBrokers = true;
    }

    void start() {
        loop.start();
    }

    void stop() {
        loop.stop(Duration.ofSeconds(5));
    }

    private Duration round() {
        if (!catchingUp) {
            JdbcRoster.prune(database);
            groups.forEach(group -> new ChainRepair(database, group).tidy());
        }
        catchingUp = logPruner.prune(clock.now());
        LogCompactor compacting = compactor;
        catchingUp |= compacting != null && compacting.compact();
        for (String group : groups) {
            catchingUp |= new JdbcReceipts(database, group, clock).prune(receiptRetention, onBrokers);
        }
        return catchingUp ? Duration.ZERO : INTERVAL;
    }
}
