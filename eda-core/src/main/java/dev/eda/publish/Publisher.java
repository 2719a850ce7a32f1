package dev.eda.publish;

import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.EventSerializer;
import dev.eda.EventTooLargeException;
import dev.eda.PublishInterceptor;
import dev.eda.spi.CurrentEvent;
import dev.eda.spi.Monitor;
import dev.eda.spi.Outgoing;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.PublishTracer;
import dev.eda.spi.Timers;
import dev.eda.spi.TransactionInfo;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes an event from the caller to its provider's publish target, by way of the caller's transaction if there is one. */
public final class Publisher {

    private final Envelopes envelopes;
    private final Supplier<List<PublishInterceptor>> interceptors;
    private final Function<String, PublishTarget> targetOf;
    private final Transactions transactions;
    private final EventSerializer serializer;
    private final long maxEventSize;
    private final Supplier<Monitor> monitor;
    private final @Nullable PublishTracer tracer;

    /**
     * Creates a publisher.
     *
     * @param interceptors looked up late, because they may themselves need the publisher
     * @param targetOf from a destination to its publish target
     */
    public Publisher(
            Envelopes envelopes,
            Supplier<List<PublishInterceptor>> interceptors,
            Function<String, PublishTarget> targetOf,
            Transactions transactions,
            EventSerializer serializer,
            long maxEventSize,
            Supplier<Monitor> monitor,
            @Nullable PublishTracer tracer) {
        this.monitor = monitor;
        this.tracer = tracer;
        this.envelopes = envelopes;
        this.interceptors = interceptors;
        this.targetOf = targetOf;
        this.transactions = transactions;
        this.serializer = serializer;
        this.maxEventSize = maxEventSize;
    }

    public void publish(Object event) {
        send(envelopes.of(event));
    }

    public void publish(String destination, String eventType, Object payload, Map<String, String> headers) {
        send(envelopes.of(destination, eventType, payload, headers));
    }

    /** Returns the events as they were published, in order. */
    public List<Outgoing> publishAll(Collection<?> events) {
        List<Outgoing> published = new ArrayList<>(events.size());
        TransactionBuffer transaction = transactions.current();
        for (Object event : events) {
            published.add(prepare(event, transaction));
        }
        publishPrepared(published, monitor.get());
        return published;
    }

    /** Does all that {@code publish} does on the caller's thread, for a module that hands the event over later. */
    public Outgoing prepare(Object event) {
        return prepare(event, null);
    }

    private Outgoing prepare(Object event, @Nullable TransactionBuffer transaction) {
        EventEnvelope given = intercept(envelopes.of(event), transaction);
        PublishTarget publishTarget = targetOf.apply(given.destination());
        Function<EventEnvelope, Outgoing> admit =
                envelope -> new Outgoing(envelope, admit(envelope, publishTarget, transaction));
        return tracer == null ? admit.apply(given) : tracer.trace(given, PublishTracer.Operation.CREATE, admit);
    }

    /** The rest of {@code publish}, in this thread's transaction if there is one. Only the given monitor is told. */
    public void publishPrepared(List<Outgoing> events, Monitor told) {
        TransactionBuffer transaction = transactions.current();
        Map<PublishTarget, List<Outgoing>> byTarget = new LinkedHashMap<>();
        for (Outgoing event : events) {
            byTarget.computeIfAbsent(targetOf.apply(event.envelope().destination()), unused -> new ArrayList<>())
                    .add(event);
        }
        byTarget.forEach((publishTarget, batch) -> {
            if (transaction != null) {
                transaction.add(publishTarget, batch, told);
            } else {
                publishTarget.accept(batch);
                batch.forEach(event -> told.published(event.envelope()));
            }
        });
    }

    /** The envelope that {@code publish} would start from, for a message that is handled without being published. */
    public EventEnvelope envelopeOf(Object event) {
        return envelopes.of(event);
    }

    /** Whether the thread is in a callback after its transaction's end, where work can still join it but is never committed. */
    public boolean transactionHasEnded() {
        TransactionBuffer transaction = transactions.current();
        return transaction != null && transaction.hasEnded();
    }

    public PublishTarget targetOf(String destination) {
        return targetOf.apply(destination);
    }

    /** Makes a change to timers in this thread's transaction, and returns whether it has found one. */
    boolean changeTimer(Function<@Nullable TransactionInfo, Timers.Change> change) {
        CurrentEvent.ofThread().throwIfTimedOut();
        TransactionBuffer transaction = transactions.current();
        checkTransaction("a change of a timer", transaction);
        Timers.Change made = change.apply(transaction);
        if (transaction == null || transaction.hasEnded()) {
            made.staged().complete(true);
        } else {
            transaction.add(made.staged());
        }
        return made.found();
    }

    private void send(EventEnvelope given) {
        TransactionBuffer transaction = transactions.current();
        EventEnvelope envelope = intercept(given, transaction);
        if (tracer == null) {
            handOver(envelope, transaction);
        } else {
            tracer.trace(envelope, PublishTracer.Operation.SEND, traced -> {
                handOver(traced, transaction);
                return traced;
            });
        }
    }

    private void handOver(EventEnvelope envelope, @Nullable TransactionBuffer transaction) {
        PublishTarget publishTarget = targetOf.apply(envelope.destination());
        byte[] body = admit(envelope, publishTarget, transaction);
        if (transaction == null) {
            publishTarget.accept(envelope, body);
            monitor.get().published(envelope);
        } else {
            transaction.add(publishTarget, List.of(new Outgoing(envelope, body)), monitor.get());
        }
    }

    private void checkTransaction(Object what, @Nullable TransactionBuffer transaction) {
        if (transaction != null && !transaction.hasEnded() && transaction.isReadOnly()) {
            throw new EventPublishException("Can't publish " + what + " in a read-only transaction");
        }
        transactions.refuseIfForeign(what);
    }

    private EventEnvelope intercept(EventEnvelope given, @Nullable TransactionBuffer transaction) {
        checkTransaction(given, transaction);
        EventEnvelope envelope = given;
        List<PublishInterceptor> chain = interceptors.get();
        for (int i = 0; i < chain.size(); i++) {
            envelope = envelopes.rebuilt(envelope, chain.get(i).intercept(envelope));
        }
        return envelope;
    }

    /** Returns the event's bytes, if it had to be serialized. */
    private byte @Nullable [] admit(
            EventEnvelope envelope, PublishTarget publishTarget, @Nullable TransactionBuffer transaction) {
        long limit = Math.min(maxEventSize, publishTarget.maxEventSize());
        byte[] body = limit == PublishTarget.UNLIMITED ? null : serializer.serialize(envelope);
        if (body != null && body.length > limit) {
            throw new EventTooLargeException("Can't publish " + envelope + ": it has " + body.length
                    + " bytes, and the limit (eda.max-event-size, or what the provider can carry) is " + limit);
        }
        publishTarget.admit(envelope, transaction == null || transaction.hasEnded() ? null : transaction);
        return body;
    }
}
