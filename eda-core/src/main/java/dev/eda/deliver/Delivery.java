package dev.eda.deliver;

import dev.eda.DeliveryContext;
import dev.eda.EventEnvelope;
import dev.eda.ListenerInterceptor;
import dev.eda.ListenerTimeoutException;
import dev.eda.listener.Recipient;
import dev.eda.spi.Listener;
import dev.eda.spi.Tenants;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** One attempt: filter, keep to the rates, enter the tenant, intercept, open the transaction, write the receipt, invoke. */
public final class Delivery {

    private static final Log log = LogFactory.getLog(Delivery.class);

    private final Supplier<List<ListenerInterceptor>> interceptors;
    private final ListenerTransactions transactions;
    private final RateLimits rates;
    private final Watchdog watchdog;
    private final Tenants tenants;

    /** The batch listeners that have an interceptor which takes one event for all. */
    private final Set<String> withoutBatches = ConcurrentHashMap.newKeySet();

    Delivery(
            Supplier<List<ListenerInterceptor>> interceptors,
            ListenerTransactions transactions,
            RateLimits rates,
            Watchdog watchdog,
            Tenants tenants) {
        this.tenants = tenants;
        this.interceptors = interceptors;
        this.transactions = transactions;
        this.rates = rates;
        this.watchdog = watchdog;
    }

    SharedCommits sharedCommits() {
        return transactions.sharedCommits();
    }

    /** How many events one attempt of the listener may have. */
    public int maxEventsOf(Listener listener) {
        int max = Dispatcher.maxBatchOf(listener);
        return max > 1 && withoutBatches.contains(listener.id()) ? 1 : max;
    }

    /** Tests the listener's condition, in the event's tenant. Throws what the condition throws. */
    public boolean accepts(Recipient recipient, EventEnvelope event) {
        try (Tenants.Scope entered =
                tenants.isDeclared() && recipient.hasCondition() ? tenants.enter(event.tenant()) : null) {
            return recipient.accepts(event);
        }
    }

    public Outcome attempt(Recipient recipient, DecodedEvent event, Attempt attempt) {
        if (event.unreadable() != null) {
            return new Outcome.Failed(event.unreadable());
        }
        try {
            if (!accepts(recipient, event.envelope())) {
                return Outcome.SKIPPED;
            }
        } catch (Throwable failure) {
            return new Outcome.Failed(failure);
        }
        return withinRate(recipient.listener(), List.of(event.envelope()), List.of(event), attempt);
    }

    /** Makes a first attempt with several events of one tenant, which the listener is known to want. */
    public Outcome attemptBatch(Listener listener, List<DecodedEvent> batch) {
        return withinRate(listener, DecodedEvent.envelopesOf(batch), batch, Attempt.FIRST);
    }

    /** The same for a module whose caller can't wait, so that the outcome is never deferred. */
    public Outcome attempt(Listener listener, List<DecodedEvent> batch) {
        return run(listener, DecodedEvent.envelopesOf(batch), batch, Attempt.FIRST);
    }

    private Outcome withinRate(
            Listener listener, List<EventEnvelope> events, List<DecodedEvent> decoded, Attempt attempt) {
        Outcome.Deferred later = rates.acquire(listener, events.get(0).tenant());
        return later != null ? later : run(listener, events, decoded, attempt);
    }

    private Outcome run(Listener listener, List<EventEnvelope> events, List<DecodedEvent> decoded, Attempt attempt) {
        DeliveryContext context = attempt.contextOf(listener, decoded.get(0));
        Watchdog.Attempts thread = watchdog.ofThread();
        List<EventEnvelope> outer = thread.current.events();
        boolean outerIsReplay = thread.current.isReplay();
        thread.current.set(events, attempt.replay());
        boolean watched = thread.begin(listener);
        Throwable failure = null;
        try (Tenants.Scope entered = tenants.enter(tenantOf(events))) {
            new Step(listener, events, decoded, context, attempt, 0, events.size() == 1 ? null : new Batch()).run();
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

    private static @Nullable String tenantOf(List<EventEnvelope> events) {
        String tenant = events.get(0).tenant();
        for (int i = 1; i < events.size(); i++) {
            Assert.state(
                    Objects.equals(tenant, events.get(i).tenant()), "The events of one attempt must have one tenant");
        }
        return tenant;
    }

    /** What the steps of an attempt with several events share. */
    private static final class Batch {
        boolean reachedListener;

        /** It is kept, so that an interceptor which catches it can't make the events count as handled. */
        @Nullable
        IllegalStateException refusal;
    }

    /** The rest of an attempt, from one interceptor on. */
    private final class Step implements ListenerInterceptor.Invocation {

        private final Listener listener;
        private final List<EventEnvelope> events;
        private final List<DecodedEvent> decoded;
        private final DeliveryContext context;
        private final Attempt attempt;
        private final int index;
        private final @Nullable Batch batch;

        Step(
                Listener listener,
                List<EventEnvelope> events,
                List<DecodedEvent> decoded,
                DeliveryContext context,
                Attempt attempt,
                int index,
                @Nullable Batch batch) {
            this.batch = batch;
            this.listener = listener;
            this.events = events;
            this.decoded = decoded;
            this.context = context;
            this.attempt = attempt;
            this.index = index;
        }

        void run() throws Exception {
            proceed();
            throwIfRefused();
        }

        private void throwIfRefused() {
            if (batch != null && batch.refusal != null) {
                throw batch.refusal;
            }
        }

        @Override
        public void proceed() throws Exception {
            throwIfRefused();
            List<ListenerInterceptor> chain = interceptors.get();
            if (index < chain.size()) {
                chain.get(index).intercept(new Step(listener, events, decoded, context, attempt, index + 1, batch));
                return;
            }
            if (batch != null) {
                batch.reachedListener = true;
            }
            // Interceptors, such as the meters, have to see a time-out, whatever the listener made of its interrupt.
            try {
                if (listener.isTransactional()) {
                    transactions.run(listener, decoded, context, attempt);
                    return;
                }
                if (batch == null) {
                    listener.handler().handle(events, context);
                } else {
                    listener.handler()
                            .handle(events, context, at -> decoded.get(at).arrivedAt());
                }
            } catch (Exception e) {
                watchdog.ofThread().current.throwIfTimedOut();
                throw e;
            }
            watchdog.ofThread().current.throwIfTimedOut();
        }

        @Override
        public EventEnvelope envelope() {
            if (batch != null) {
                refuseUnlessAlike(batch, interceptors.get().get(index - 1));
            }
            return events.get(0);
        }

        /** Once the listener has run, a refusal would only have it run again, so then it applies to the next batch. */
        private void refuseUnlessAlike(Batch ofAttempt, ListenerInterceptor caller) {
            if (events.stream().skip(1).allMatch(other -> caller.canShareCommit(events.get(0), other))) {
                return;
            }
            String reason = "The interceptor " + caller.getClass().getName()
                    + " takes the first event of a batch for all of them, so the listener " + listener.id()
                    + " gets one event at a time. To have batches, call envelopes() in place of envelope(), or override canShareCommit.";
            if (withoutBatches.add(listener.id())) {
                log.warn(reason);
            }
            if (!ofAttempt.reachedListener) {
                ofAttempt.refusal = new IllegalStateException(reason);
                throw ofAttempt.refusal;
            }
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
