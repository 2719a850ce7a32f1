package dev.eda.samples.billing;

import dev.eda.DataSubject;
import dev.eda.EdaEvent;
import dev.eda.EventKey;
import dev.eda.PersonalData;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

@EdaEvent(type = "reminder.due", destination = "invoices")
record ReminderDue(
        @EventKey UUID invoiceId,
        @DataSubject UUID customerId,
        @PersonalData @Nullable String email) {}
