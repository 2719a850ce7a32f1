package dev.eda.samples.snippets.customers;

import dev.eda.EdaOperations;
import org.springframework.stereotype.Component;

@Component
class Accounts {

    private final EdaOperations operations;

    Accounts(EdaOperations operations) {
        this.operations = operations;
    }

    void close(String customerId) {
        operations.forget(customerId);
    }
}
