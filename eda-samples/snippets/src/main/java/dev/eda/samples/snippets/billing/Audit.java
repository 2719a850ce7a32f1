package dev.eda.samples.snippets.billing;

import dev.eda.EdaHeader;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.stereotype.Component;

@Component
class Audit {

    final Queue<String> trail = new ConcurrentLinkedQueue<>();
    final Queue<InvoiceIssued> review = new ConcurrentLinkedQueue<>();
    final Queue<InvoiceIssued> index = new ConcurrentLinkedQueue<>();

    @EdaListener(value = "invoice.*", destinations = "invoices")
    void trace(EventEnvelope event, @EdaHeader("region") String region) {
        trail.add(event.eventType() + " in " + region);
    }

    @EdaListener(condition = "#event.total > 1000")
    void flagLarge(InvoiceIssued invoice) {
        review.add(invoice);
    }

    @EdaListener(group = "search", start = EdaListener.Start.EARLIEST)
    void addToIndex(List<InvoiceIssued> invoices) {
        index.addAll(invoices);
    }
}
