package dev.eda.samples.billing;

import dev.eda.EventPublisher;
import java.time.YearMonth;
import java.util.UUID;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Invoicing {

    private final CustomerRepository customers;
    private final InvoiceRepository invoices;
    private final EventPublisher events;
    private final Dunning dunning;

    Invoicing(CustomerRepository customers, InvoiceRepository invoices, EventPublisher events, Dunning dunning) {
        this.customers = customers;
        this.invoices = invoices;
        this.events = events;
        this.dunning = dunning;
    }

    /** Bills those of the current tenant's customers who have no invoice for the month yet. */
    @Transactional
    void billAll(YearMonth month) {
        customers.findByEmailNotNull().stream()
                .filter(customer -> !invoices.existsByCustomerIdAndBilledMonth(customer.id, month.toString()))
                .forEach(customer -> bill(customer, month));
    }

    @Transactional
    UUID bill(Customer customer, YearMonth month) {
        Invoice invoice = new Invoice();
        invoice.customerId = customer.id;
        invoice.billedMonth = month.toString();
        invoice.cents = customer.monthlyCents;
        invoices.save(invoice);
        events.publish(new InvoiceIssued(invoice.id, invoice.cents, customer.id, customer.email));
        dunning.remindLater(new ReminderDue(invoice.id, customer.id, customer.email));
        return invoice.id;
    }
}
