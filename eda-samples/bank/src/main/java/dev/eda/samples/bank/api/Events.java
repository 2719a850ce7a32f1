package dev.eda.samples.bank.api;

import dev.eda.EdaEvent;
import dev.eda.EventKey;

public interface Events {

    @EdaEvent(type = "account.opened", destination = "accounts")
    record Opened(@EventKey String id, long balance) {}

    @EdaEvent(type = "account.withdrawn", destination = "accounts")
    record Withdrawn(@EventKey String id, long amount, String transfer) {}

    @EdaEvent(type = "account.deposited", destination = "accounts")
    record Deposited(@EventKey String id, long amount, String transfer) {}

    @EdaEvent(type = "transfer.requested", destination = "transfers")
    record TransferRequested(@EventKey String transfer, String from, String to, long amount) {}

    @EdaEvent(type = "transfer.closed", destination = "transfers")
    record TransferClosed(@EventKey String transfer, String outcome) {}
}
