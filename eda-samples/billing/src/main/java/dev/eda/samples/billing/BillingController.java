package dev.eda.samples.billing;

import static java.util.Objects.requireNonNullElse;

import dev.eda.EdaOperations;
import java.security.Principal;
import java.time.Clock;
import java.time.YearMonth;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
class BillingController {

    record Subscription(@Nullable String email, long monthlyCents) {}

    record InvoiceView(UUID id, UUID customerId, String month, long cents, boolean paid, int reminders) {}

    private final CustomerRepository customers;
    private final InvoiceRepository invoices;
    private final Invoicing invoicing;
    private final EdaOperations operations;
    private final BillingProperties properties;
    private final Clock clock;

    BillingController(
            CustomerRepository customers,
            InvoiceRepository invoices,
            Invoicing invoicing,
            EdaOperations operations,
            BillingProperties properties,
            Clock clock) {
        this.customers = customers;
        this.invoices = invoices;
        this.invoicing = invoicing;
        this.operations = operations;
        this.properties = properties;
        this.clock = clock;
    }

    /** The first month is billed at once. */
    @PostMapping("/customers")
    @Transactional
    Map<String, UUID> subscribe(@RequestBody Subscription subscription, Principal business) {
        String email = requireNonNullElse(subscription.email(), "").strip();
        if (!email.contains("@") || email.length() > 320 || subscription.monthlyCents() <= 0) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST, "Give an email address, and monthlyCents above zero.");
        }
        Customer customer = new Customer();
        customer.email = email;
        customer.monthlyCents = subscription.monthlyCents();
        customers.save(customer);
        YearMonth month =
                YearMonth.now(clock.withZone(properties.of(business.getName()).zone()));
        return Map.of("customer", customer.id, "invoice", invoicing.bill(customer, month));
    }

    @GetMapping("/invoices")
    List<InvoiceView> invoices() {
        return invoices.findAll().stream()
                .map(invoice -> new InvoiceView(
                        invoice.id,
                        invoice.customerId,
                        invoice.billedMonth,
                        invoice.cents,
                        invoice.paid,
                        invoice.reminders))
                .sorted(Comparator.comparing(InvoiceView::month))
                .toList();
    }

    /** The invoices stay. The address goes from our own table, and from every event and timer that has it. */
    @DeleteMapping("/customers/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @Transactional
    void forget(@PathVariable UUID id) {
        customers.findById(id).orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND)).email = null;
        operations.forget(id.toString());
    }
}
