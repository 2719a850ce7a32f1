package dev.eda.samples.billing;

import dev.eda.DataSubject;
import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventKey;
import dev.eda.EventPublisher;
import dev.eda.EventScheduler;
import dev.eda.PersonalData;
import java.time.Clock;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Reminds customers of an invoice until they pay it. */
@Component
class Dunning {

    private static final int MAX_REMINDERS = 3;

    @EdaEvent(type = "reminder.issued", destination = "invoices")
    record ReminderIssued(
            @EventKey UUID invoiceId,
            int number,
            @DataSubject UUID customerId,
            @PersonalData @Nullable String email) {}

    private final EventScheduler scheduler;
    private final EventPublisher events;
    private final InvoiceRepository invoices;
    private final Clock clock;
    private final Duration wait;

    Dunning(
            EventScheduler scheduler,
            EventPublisher events,
            InvoiceRepository invoices,
            Clock clock,
            BillingProperties properties) {
        this.scheduler = scheduler;
        this.events = events;
        this.invoices = invoices;
        this.clock = clock;
        this.wait = properties.reminderAfter();
    }

    void remindLater(ReminderDue reminder) {
        scheduler.schedule("remind-" + reminder.invoiceId(), clock.instant().plus(wait), reminder);
    }

    void stop(UUID invoiceId) {
        scheduler.cancel("remind-" + invoiceId);
    }

    /** The payment may have come just after the timer fired, and the customer may have been forgotten. */
    @EdaListener
    @Transactional
    void remind(ReminderDue reminder) {
        Invoice invoice = invoices.findLockedById(reminder.invoiceId()).orElseThrow();
        if (!invoice.paid && reminder.email() != null) {
            events.publish(
                    new ReminderIssued(invoice.id, ++invoice.reminders, reminder.customerId(), reminder.email()));
            if (invoice.reminders < MAX_REMINDERS) {
                remindLater(reminder);
            }
        }
    }
}
