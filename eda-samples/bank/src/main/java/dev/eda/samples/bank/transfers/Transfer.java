package dev.eda.samples.bank.transfers;

import dev.eda.cqrs.DeadlineHandler;
import dev.eda.cqrs.RejectionHandler;
import dev.eda.cqrs.Saga;
import dev.eda.cqrs.SagaContext;
import dev.eda.cqrs.SagaHandler;
import dev.eda.samples.bank.api.Commands.CloseTransfer;
import dev.eda.samples.bank.api.Commands.Deposit;
import dev.eda.samples.bank.api.Commands.Withdraw;
import dev.eda.samples.bank.api.Events.Deposited;
import dev.eda.samples.bank.api.Events.TransferRequested;
import dev.eda.samples.bank.api.Events.Withdrawn;
import java.time.Duration;
import org.slf4j.LoggerFactory;

/** Withdraws, then deposits, and pays the money back if the deposit is rejected. */
@Saga(type = "transfer")
record Transfer(String id, String from, String to, long amount) {

    @SagaHandler(associatedBy = "transfer", starts = true)
    static Transfer on(TransferRequested event, SagaContext saga) {
        saga.send(new Withdraw(event.from(), event.amount(), event.transfer()));
        saga.schedule("overdue", Duration.ofHours(1));
        return new Transfer(event.transfer(), event.from(), event.to(), event.amount());
    }

    @SagaHandler(associatedBy = "transfer")
    void on(Withdrawn event, SagaContext saga) {
        saga.send(new Deposit(to, amount, id));
    }

    @RejectionHandler
    void rejected(Deposit command, SagaContext saga) {
        saga.send(new Deposit(from, amount, id));
    }

    @RejectionHandler
    void rejected(Withdraw command, SagaContext saga) {
        close("refused", saga);
    }

    @SagaHandler(associatedBy = "transfer")
    void on(Deposited event, SagaContext saga) {
        close(event.id().equals(to) ? "finished" : "compensated", saga);
    }

    /** Its commands can still be applied, so it mustn't give up. Somebody should look. */
    @DeadlineHandler("overdue")
    void overdue() {
        LoggerFactory.getLogger(Transfer.class).warn("The transfer {} has been open for an hour", id);
    }

    private void close(String outcome, SagaContext saga) {
        saga.send(new CloseTransfer(id, outcome));
        saga.end();
    }
}
