package dev.eda.samples.bank.accounts;

import dev.eda.cqrs.test.AggregateFixture;
import dev.eda.samples.bank.api.Commands.Withdraw;
import dev.eda.samples.bank.api.Events.Opened;
import dev.eda.samples.bank.api.Events.Withdrawn;
import org.junit.jupiter.api.Test;

class AccountTest {

    @Test
    void paysOutNoMoreThanItHas() {
        AggregateFixture.of(Account.class)
                .given(new Opened("a", 100))
                .when(new Withdraw("a", 60, "t1"))
                .thenEvents(new Withdrawn("a", 60, "t1"))
                .when(new Withdraw("a", 60, "t2"))
                .thenRejected("insufficient funds");
    }
}
