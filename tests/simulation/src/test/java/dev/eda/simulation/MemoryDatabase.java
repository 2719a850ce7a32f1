package dev.eda.simulation;

import dev.eda.spi.TransactionInfo;
import dev.eda.store.Receipts;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Transactions and row locks at READ COMMITTED. A transaction's writes are applied together when it commits. */
final class MemoryDatabase {

    private static final class Transaction {
        final Scheduler.Jvm process;
        final List<Runnable> writes = new ArrayList<>();
        boolean ended;

        Transaction(Scheduler.Jvm process) {
            this.process = process;
        }

        /** A server ends the transactions of a client that has died, but not of one that is frozen. */
        boolean isOpen() {
            return !ended && !process.dead;
        }
    }

    private final Scheduler scheduler;
    private final Map<Object, Transaction> locks = new HashMap<>();
    private final Set<List<String>> receipts = new HashSet<>();

    MemoryDatabase(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    long millis() {
        return scheduler.now() / 1_000_000;
    }

    /** The action is given each commit to run, and so can delay it or lose it or its answer. */
    AbstractPlatformTransactionManager newTransactionManager(Consumer<Runnable> aroundCommit) {
        return new AbstractPlatformTransactionManager() {
            @Override
            protected Object doGetTransaction() {
                return new Transaction(scheduler.currentProcess());
            }

            @Override
            protected void doBegin(Object transaction, TransactionDefinition definition) {
                TransactionSynchronizationManager.bindResource(MemoryDatabase.this, transaction);
            }

            @Override
            protected void doCommit(DefaultTransactionStatus status) {
                Transaction transaction = current();
                aroundCommit.accept(() -> {
                    transaction.writes.forEach(Runnable::run);
                    transaction.ended = true;
                });
            }

            @Override
            protected void doRollback(DefaultTransactionStatus status) {
                current().ended = true;
            }

            @Override
            protected void doCleanupAfterCompletion(Object transaction) {
                ((Transaction) TransactionSynchronizationManager.unbindResource(MemoryDatabase.this)).ended = true;
            }
        };
    }

    void onCommit(Runnable write) {
        current().writes.add(write);
    }

    /** Waits for the row, and holds it until the thread's transaction ends. */
    void lock(Object row) {
        Transaction mine = current();
        boolean free = scheduler.await(
                () -> {
                    Transaction holder = locks.get(row);
                    return holder == null || holder.equals(mine) || !holder.isOpen();
                },
                ChronoUnit.FOREVER.getDuration());
        if (!free) {
            throw new Network.Fault("The simulation is over");
        }
        locks.put(row, mine);
    }

    boolean isLocked(Object row) {
        return locks.containsKey(row) && locks.get(row).isOpen();
    }

    Receipts receipts(String group) {
        return new Receipts() {
            @Override
            public Set<String> record(String listenerId, Set<String> eventIds) {
                Set<String> added = new HashSet<>();
                // One order for all keeps two batches from waiting for each other, which a real server would end.
                for (String eventId : new TreeSet<>(eventIds)) {
                    List<String> receipt = List.of(group, listenerId, eventId);
                    boolean isOwn = current().equals(locks.get(receipt));
                    lock(receipt);
                    onCommit(() -> receipts.add(receipt));
                    if (!isOwn && !receipts.contains(receipt)) {
                        added.add(eventId);
                    }
                }
                return added;
            }

            @Override
            public Set<String> find(String listenerId, Set<String> eventIds) {
                return eventIds.stream()
                        .filter(id -> receipts.contains(List.of(group, listenerId, id)))
                        .collect(Collectors.toSet());
            }

            @Override
            public boolean canRecordWithCommit(PlatformTransactionManager manager) {
                return true;
            }

            @Override
            public boolean recordWithCommit(String listenerId, String eventId) {
                return TransactionSynchronizationManager.getSynchronizations().stream()
                        .anyMatch(each -> each instanceof TransactionInfo transaction
                                && transaction.writeLast(onlyCommitFollows -> {
                                    if (record(listenerId, Set.of(eventId)).isEmpty()) {
                                        throw new DuplicateKeyException(eventId);
                                    }
                                }));
            }
        };
    }

    private Transaction current() {
        return (Transaction) TransactionSynchronizationManager.getResource(this);
    }
}
