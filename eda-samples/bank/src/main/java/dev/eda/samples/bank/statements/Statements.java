package dev.eda.samples.bank.statements;

import dev.eda.EdaListener;
import dev.eda.cqrs.Projector;
import dev.eda.cqrs.ResetHandler;
import dev.eda.samples.bank.api.Events.Deposited;
import dev.eda.samples.bank.api.Events.Opened;
import dev.eda.samples.bank.api.Events.TransferClosed;
import dev.eda.samples.bank.api.Events.TransferRequested;
import dev.eda.samples.bank.api.Events.Withdrawn;
import org.springframework.jdbc.core.JdbcTemplate;

@Projector(name = "statements", version = 1)
record Statements(JdbcTemplate sql) {

    @ResetHandler
    void reset() {
        sql.update("delete from balance");
        sql.update("delete from transfer");
    }

    @EdaListener
    void on(Withdrawn event) {
        sql.update("update balance set balance = balance - ? where id = ?", event.amount(), event.id());
    }

    @EdaListener
    void on(Deposited event) {
        sql.update("update balance set balance = balance + ? where id = ?", event.amount(), event.id());
    }

    @EdaListener
    void on(Opened event) {
        sql.update("insert into balance (id, balance) values (?, ?)", event.id(), event.balance());
    }

    @EdaListener
    void on(TransferRequested event) {
        sql.update("insert into transfer (id, outcome) values (?, 'open')", event.transfer());
    }

    @EdaListener
    void on(TransferClosed event) {
        sql.update("update transfer set outcome = ? where id = ?", event.outcome(), event.transfer());
    }
}
