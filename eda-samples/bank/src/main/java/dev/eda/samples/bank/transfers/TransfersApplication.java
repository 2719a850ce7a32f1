package dev.eda.samples.bank.transfers;

import dev.eda.cqrs.CommandHandler;
import dev.eda.cqrs.CommandRejectedException;
import dev.eda.samples.bank.api.Commands.CloseTransfer;
import dev.eda.samples.bank.api.Commands.RequestTransfer;
import dev.eda.samples.bank.api.Events.TransferClosed;
import dev.eda.samples.bank.api.Events.TransferRequested;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Records each transfer's beginning and end, with commands that need no aggregate. */
@SpringBootApplication
public class TransfersApplication {

    @CommandHandler
    TransferRequested handle(RequestTransfer command) {
        if (command.amount() <= 0) {
            throw new CommandRejectedException("the amount must be positive");
        }
        return new TransferRequested(command.transfer(), command.from(), command.to(), command.amount());
    }

    @CommandHandler
    TransferClosed handle(CloseTransfer command) {
        return new TransferClosed(command.transfer(), command.outcome());
    }
}
