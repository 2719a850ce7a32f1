package dev.eda.benchmarks.workload;

import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The work of a transactional listener. An event counts as handled when its row is committed. */
public final class Shipments {

    private final JdbcTemplate jdbc;
    private final Tally tally;

    public Shipments(JdbcTemplate jdbc, Tally tally) {
        this.jdbc = jdbc;
        this.tally = tally;
    }

    public void insert(long id, String customer) {
        jdbc.update("insert into shipments (id, customer) values (?, ?)", id, customer);
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                tally.handled(0, id);
            }
        });
    }
}
