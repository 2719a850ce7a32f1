package dev.eda.samples.bank.transfers;

import dev.eda.cqrs.test.SagaFixture;
import dev.eda.samples.bank.api.Commands.CloseTransfer;
import dev.eda.samples.bank.api.Commands.Deposit;
import dev.eda.samples.bank.api.Events.Deposited;
import dev.eda.samples.bank.api.Events.TransferRequested;
import dev.eda.samples.bank.api.Events.Withdrawn;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class TransferTest {

    @Test
    void paysBackWhatCannotBeDeposited() {
        SagaFixture.of(Transfer.class)
                .given(new TransferRequested("t", "a", "b", 30), new Withdrawn("a", 30, "t"))
                .whenRejected(Deposit.class, "The account doesn't exist")
                .thenSent(new Deposit("a", 30, "t"))
                .whenTimePasses(Duration.ofHours(2))
                .thenSent()
                .when(new Deposited("a", 30, "t"))
                .thenSent(new CloseTransfer("t", "compensated"))
                .thenEnded();
    }
}
