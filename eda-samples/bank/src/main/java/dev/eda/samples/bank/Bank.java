package dev.eda.samples.bank;

import dev.eda.samples.bank.accounts.AccountsApplication;
import dev.eda.samples.bank.statements.StatementsApplication;
import dev.eda.samples.bank.transfers.TransfersApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;

/** Starts one of the three applications, so that one jar does for all. */
public final class Bank {

    private Bank() {}

    public static void main(String[] arguments) {
        String name = arguments.length == 0 ? "" : arguments[0];
        Class<?> application = switch (name) {
            case "accounts" -> AccountsApplication.class;
            case "statements" -> StatementsApplication.class;
            case "transfers" -> TransfersApplication.class;
            default ->
                throw new IllegalArgumentException("Name the application to start: accounts, statements or transfers");
        };
        new SpringApplicationBuilder(application).profiles(name).run(arguments);
    }
}
