package dev.eda.samples.snippets.billing;

import dev.eda.EdaEvent;
import dev.eda.EventKey;
import java.math.BigDecimal;

@EdaEvent(type = "invoice.issued", destination = "invoices", aliases = "invoice.created", version = 2)
record InvoiceIssued(@EventKey String invoiceId, BigDecimal total, String currency) {}
