package dev.eda.deliver;

import dev.eda.DeliveryContext;
import dev.eda.EventEnvelope;
import dev.eda.ListenerInterceptor;
import dev.eda.ListenerTimeoutException;
import dev.eda.listener.Recipient;
import dev.eda.spi.Listener;
import dev.eda.spi.Rate;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

/** One attempt: filter, keep to the rate, intercept, open the transaction, write the receipt, invoke. */
public final class Delivery {

    private final Supplier<List<ListenerInterceptor>> interceptors;
    private final ListenerTransactions transactions;
    private final RateLimits rates;
    private final Watchdog watchdog;

    Delivery(
            Supplier<List<ListenerInterceptor>> interceptors,
            ListenerTransactions transactions,
            RateLimits rates,
            Watchdog watchdog) {
        this.interceptors = interceptors;
        this.transactions = transactions;
        this.rates = rates;
        this.watchdog = watchdog;
    }

    SharedCommits sharedCommits() {
        return transactions.sharedCommits();
    }

    public Outcome attempt(Recipient recipient, DecodedEvent event, Attempt attempt) {
        if (event.unreadable() != null) {
            return new Outcome.Failed(event.unreadable());
        }
        try {
            if (!recipient.accepts(event.envelope())) {
                return Outcome.SKIPPED;
            }
        } catch (Throwable failure) {
            return new Outcome.Failed(failure);
        }
        return withinRate(recipient.listener(), List.of(event.envelope()), List.of(event), attempt);
    }

    /** Makes a first attempt with several events, which the listener is known to want. */
    public Outcome attemptBatch(Listener listener, List<DecodedEvent> batch) {
        return withinRate(listener, DecodedEvent.envelopesOf(batch), batch, Attempt.FIRST);
    }

    /** The same for a module whose caller can't wait, so that the outcome is never deferred. */
    public Outcome attempt(Listener listener, List<DecodedEvent> batch) {
        return run(listener, DecodedEvent.envelopesOf(batch), batch, Attempt.FIRST);
    }

    private Outcome withinRate(
            Listener listener, List<EventEnvelope> events, List<DecodedEvent> decoded, Attempt attempt) {
        Rate rate = listener.options().flow().rate();
        Instant later = rate == null ? null : rates.acquire(listener.id(), rate);
        return later != null
                ? new Outcome.Deferred(later, Outcome.Reason.RATE)
                : run(listener, events, decoded, attempt);
    }

    private Outcome run(Listener listener, List<EventEnvelope> events, List<DecodedEvent> decoded, Attempt attempt) {
        DeliveryContext context = attempt.contextOf(listener, decoded.get(0));
        Watchdog.Attempts thread = watchdog.ofThread();
        List<EventEnvelope> outer = thread.current.events();
        boolean outerIsReplay = thread.current.isReplay();
        thread.current.set(events, attempt.replay());
        boolean watched = thread.begin(listener);
        Throwable failure = null;
        try {
            new Step(listener, events, decoded, context, attempt, 0).proceed();
        } catch (Throwable e) {
            failure = e;
        }
        ListenerTimeoutException timeout = watched ? thread.end() : null;
        thread.current.set(outer, outerIsReplay);
        // A transaction that has committed did so in time.
        if (timeout != null && (failure != null || listener.options().transaction() == null)) {
            failure = timeout;
        }
        return failure == null ? Outcome.HANDLED : new Outcome.Failed(failure);
    }

    /** The rest of an attempt, from one interceptor on. */
    private final class Step implements ListenerInterceptor.Invocation {

        private final Listener listener;
        private final List<EventEnvelope> events;
        private final List<DecodedEvent> decoded;
        private final DeliveryContext context;
        private final Attempt attempt;
        private final int index;

        Step(
                Listener listener,
                List<EventEnvelope> events,
                List<DecodedEvent> decoded,
                DeliveryContext context,
                Attempt attempt,
                int index) {
            this.listener = listener;
            this.events = events;
            this.decoded = decoded;
            this.context = context;
            this.attempt = attempt;
            this.index = index;
        }

        @Override
        public void proceed() throws Exception {
            List<ListenerInterceptor> chain = interceptors.get();
            if (index < chain.size()) {
                chain.get(index).intercept(new Step(listener, events, decoded, context, attempt, index + 1));
                return;
            }
            // Interceptors, such as the meters, have to see a time-out, whatever the listener made of its interrupt.
            try {
                if (listener.isTransactional()) {
                    transactions.run(listener, decoded, context, attempt);
                    return;
                }
                listener.handler().handle(events, context);
            } catch (Exception e) {
                watchdog.ofThread().current.throwIfTimedOut();
                throw e;
            }
            watchdog.ofThread().current.throwIfTimedOut();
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
