package dev.eda.benchmarks.workload;

import java.util.List;
import java.util.function.Consumer;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The business transaction: one row, and its events. */
public class Orders {

    private final Consumer<OrderPlaced> rows;
    private final Bus bus;

    Orders(Consumer<OrderPlaced> rows, Bus bus) {
        this.rows = rows;
        this.bus = bus;
    }

    @Transactional
    public void place(List<OrderPlaced> events) {
        rows.accept(events.get(0));
        bus.publish(events);
    }

    /** Calls back after every {@code beforeCommit}, so it doesn't matter when a contender writes its rows. */
    @Transactional
    public void place(List<OrderPlaced> events, Runnable atCommit) {
        place(events);
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void beforeCompletion() {
                atCommit.run();
            }
        });
    }
}
