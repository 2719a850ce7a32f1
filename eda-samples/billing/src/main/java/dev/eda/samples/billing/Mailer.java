package dev.eda.samples.billing;

import dev.eda.EdaListener;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** It keeps the mail that a real service would send. */
@Component
class Mailer {

    final Queue<String> sent = new ConcurrentLinkedQueue<>();

    @EdaListener(tenantRate = "10/s")
    void sendInvoice(InvoiceIssued invoice) {
        send(invoice.email(), "Your invoice over " + invoice.cents() + " cents");
    }

    @EdaListener
    void sendReminder(Dunning.ReminderIssued reminder) {
        send(reminder.email(), "Reminder " + reminder.number());
    }

    private void send(@Nullable String address, String subject) {
        if (address != null) {
            sent.add(address + ": " + subject);
        }
    }
}
