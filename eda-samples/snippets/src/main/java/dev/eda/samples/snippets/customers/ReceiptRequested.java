package dev.eda.samples.snippets.customers;

import dev.eda.DataSubject;
import dev.eda.EdaEvent;
import dev.eda.EventKey;
import dev.eda.PersonalData;
import org.jspecify.annotations.Nullable;

@EdaEvent(type = "receipt.requested", destination = "receipts")
record ReceiptRequested(
        @EventKey String orderId,
        @DataSubject String customerId,
        @PersonalData @Nullable String email) {}
