package dev.eda.samples.bank.api;

import dev.eda.EventKey;
import dev.eda.cqrs.EdaCommand;

/** Amounts are in cents. */
public interface Commands {

    @EdaCommand("account.open")
    record Open(@EventKey String id, long balance) {}

    @EdaCommand("account.withdraw")
    record Withdraw(@EventKey String id, long amount, String transfer) {}

    @EdaCommand("account.deposit")
    record Deposit(@EventKey String id, long amount, String transfer) {}

    @EdaCommand("transfer.request")
    record RequestTransfer(@EventKey String transfer, String from, String to, long amount) {}

    @EdaCommand("transfer.close")
    record CloseTransfer(@EventKey String transfer, String outcome) {}
}
