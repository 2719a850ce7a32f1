package dev.eda.samples.bank.api;

import dev.eda.cqrs.EdaQuery;

public interface Queries {

    @EdaQuery("account.balances")
    record Balances() {}

    record Balance(String id, long balance) {}

    /** Answered with how many transfers have each outcome. */
    @EdaQuery("transfer.outcomes")
    record Outcomes() {}

    record Outcome(String outcome, long transfers) {}
}
