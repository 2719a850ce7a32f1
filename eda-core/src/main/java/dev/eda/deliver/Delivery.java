package dev.eda.deliver;

import dev.eda.DeliveryContext;
import dev.eda.EventEnvelope;
import dev.eda.ListenerInterceptor;
import dev.eda.listener.Recipient;
import dev.eda.spi.CurrentEvent;
import dev.eda.spi.Listener;
import java.util.List;
import java.util.function.Supplier;

/** One attempt: filter, intercept, open the transaction, write the receipt, invoke.  */
public final class Delivery {

    private final Supplier<List<ListenerInterceptor>> interceptors;
    private final ListenerTransactions transactions;

    public Delivery(Supplier<List<ListenerInterceptor>> interceptors, ListenerTransactions transactions) {
        this.interceptors = interceptors;
        this.transactions = transactions;
    }

    public Outcome attempt(Recipient recipient, DecodedEvent event, Attempt attempt) {
        if (event.unreadable() != null) {
            return new Outcome.Failed(event.unreadable());
        }
        try {
            if (!recipient.accepts(event.envelope())) {
                return Outcome.SKIPPED;
            }
            run(recipient.listener(), List.of(event.envelope()), event, attempt);
            return Outcome.HANDLED;
        } catch (Throwable failure) {
            return new Outcome.Failed(failure);
        }
    }

    /** Makes a first attempt with several events, which the listener is known to want. */
    public Outcome attempt(Listener listener, List<DecodedEvent> batch) {
        try {
            run(listener, batch.stream().map(DecodedEvent::envelope).toList(), batch.get(0), Attempt.FIRST);
            return Outcome.HANDLED;
        } catch (Throwable failure) {
            return new Outcome.Failed(failure);
        }
    }

    private void run(Listener listener, List<EventEnvelope> events, DecodedEvent first, Attempt attempt)
            throws Exception {
        DeliveryContext context = new DeliveryContext(
                listener.id(),
                attempt.number(),
                attempt.replay(),
                first.envelope().timestamp(),
                first.arrivedAt(),
                first.receivedAt());
        CurrentEvent currentEvent = CurrentEvent.ofThread();
        // No one event of a batch is the cause of what its listener publishes.
        EventEnvelope outer = currentEvent.swap(events.size() == 1 ? first.envelope() : null);
        try {
            proceed(listener, events, context, attempt, 0);
        } finally {
            currentEvent.swap(outer);
        }
    }

    private void proceed(
            Listener listener, List<EventEnvelope> events, DeliveryContext context, Attempt attempt, int index)
            throws Exception {
        List<ListenerInterceptor> chain = interceptors.get();
        Listener.Transaction transaction = listener.options().transaction();
        if (index < chain.size()) {
            chain.get(index).intercept(new Step(listener, events, context, attempt, index + 1));
        } else if (transaction != null) {
            transactions.run(transaction, listener, events, context, attempt);
        } else {
            listener.handler().handle(events, context);
        }
    }

    /** The rest of an attempt, from one interceptor on. */
    private final class Step implements ListenerInterceptor.Invocation {

        private final Listener listener;
        private final List<EventEnvelope> events;
        private final DeliveryContext context;
        private final Attempt attempt;
        private final int index;

        Step(Listener listener, List<EventEnvelope> events, DeliveryContext context, Attempt attempt, int index) {
            this.listener = listener;
            this.events = events;
            this.context = context;
            this.attempt = attempt;
            this.index = index;
        }

        @Override
        public void proceed() throws Exception {
            Delivery.this.proceed(listener, events, context, attempt, index);
        }

        @Override
        public List<EventEnvelope> envelopes() {
            return events;
        }

        @Override
        public DeliveryContext context() {
            return context;
        }
    }
}
