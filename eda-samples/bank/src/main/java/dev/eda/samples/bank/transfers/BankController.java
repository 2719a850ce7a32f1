package dev.eda.samples.bank.transfers;

import dev.eda.Names;
import dev.eda.cqrs.CommandGateway;
import dev.eda.cqrs.CommandRejectedException;
import dev.eda.cqrs.QueryGateway;
import dev.eda.samples.bank.api.Commands.Open;
import dev.eda.samples.bank.api.Commands.RequestTransfer;
import dev.eda.samples.bank.api.Queries.Balance;
import dev.eda.samples.bank.api.Queries.Balances;
import dev.eda.samples.bank.api.Queries.Outcome;
import dev.eda.samples.bank.api.Queries.Outcomes;
import java.util.List;
import java.util.UUID;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.util.Assert;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
record BankController(CommandGateway commands, QueryGateway queries) {

    /** Small enough that no deposit overflows an account, which would leave its transfer open for good. */
    private static final long MAX_OPENING_BALANCE = 1_000_000_000;

    @PostMapping("/accounts")
    void open(@RequestParam String id, @RequestParam long balance) {
        Assert.isTrue(
                balance >= 0 && balance <= MAX_OPENING_BALANCE, "the balance must be from 0 to " + MAX_OPENING_BALANCE);
        commands.sendAndWait(new Open(id, balance));
    }

    @GetMapping("/accounts")
    List<Balance> balances() {
        return queries.queryMany(new Balances(), Balance.class);
    }

    @PostMapping("/transfers")
    void transfer(@RequestParam String from, @RequestParam String to, @RequestParam long amount) {
        // The saga makes its commands of these, and could make none of a name that is no key.
        commands.send(new RequestTransfer(
                UUID.randomUUID().toString(), Names.check("account", from), Names.check("account", to), amount));
    }

    @GetMapping("/transfers")
    List<Outcome> outcomes() {
        return queries.queryMany(new Outcomes(), Outcome.class);
    }

    @ExceptionHandler({CommandRejectedException.class, IllegalArgumentException.class})
    ProblemDetail refused(RuntimeException e) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.BAD_REQUEST, e.getMessage());
    }
}
