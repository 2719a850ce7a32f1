package dev.eda.samples.billing;

import dev.eda.DataSubject;
import dev.eda.EdaEvent;
import dev.eda.EventKey;
import dev.eda.PersonalData;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

@EdaEvent(type = "invoice.issued", destination = "invoices")
record InvoiceIssued(
        @EventKey UUID invoiceId,
        long cents,
        @DataSubject UUID customerId,
        @PersonalData @Nullable String email) {}
