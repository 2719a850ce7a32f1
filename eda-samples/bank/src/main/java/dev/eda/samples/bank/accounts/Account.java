package dev.eda.samples.bank.accounts;

import dev.eda.cqrs.Aggregate;
import dev.eda.cqrs.CommandHandler;
import dev.eda.cqrs.CommandRejectedException;
import dev.eda.cqrs.EventSourcingHandler;
import dev.eda.samples.bank.api.Commands.Deposit;
import dev.eda.samples.bank.api.Commands.Open;
import dev.eda.samples.bank.api.Commands.Withdraw;
import dev.eda.samples.bank.api.Events.Deposited;
import dev.eda.samples.bank.api.Events.Opened;
import dev.eda.samples.bank.api.Events.Withdrawn;

@Aggregate(type = "account")
record Account(long balance) {

    @CommandHandler(creates = true)
    static Opened handle(Open command) {
        return new Opened(command.id(), command.balance());
    }

    @CommandHandler
    Withdrawn handle(Withdraw command) {
        if (command.amount() > balance) {
            throw new CommandRejectedException("insufficient funds");
        }
        return new Withdrawn(command.id(), command.amount(), command.transfer());
    }

    @EventSourcingHandler
    static Account on(Opened event) {
        return new Account(event.balance());
    }

    @EventSourcingHandler
    Account on(Withdrawn event) {
        return new Account(balance - event.amount());
    }

    @CommandHandler
    Deposited handle(Deposit command) {
        return new Deposited(command.id(), command.amount(), command.transfer());
    }

    @EventSourcingHandler
    Account on(Deposited event) {
        return new Account(Math.addExact(balance, event.amount()));
    }
}
