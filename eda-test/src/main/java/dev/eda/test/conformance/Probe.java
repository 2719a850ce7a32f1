package dev.eda.test.conformance;

import dev.eda.DeliveryContext;
import dev.eda.EventEnvelope;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;

/** What one listener has handled, and what it does first. It outlives restarts of the application. */
public final class Probe {

    @FunctionalInterface
    public interface Behaviour {
        void on(Step step, DeliveryContext context) throws Exception;
    }

    private final Queue<Step> handled = new ConcurrentLinkedQueue<>();
    private final Queue<DeliveryContext> attempts = new ConcurrentLinkedQueue<>();
    private final Queue<EventEnvelope> envelopes = new ConcurrentLinkedQueue<>();
    private volatile Behaviour behaviour = (step, context) -> {};

    public void does(Behaviour next) {
        behaviour = next;
    }

    public void failsOn(Predicate<Step> test) {
        does((step, context) -> {
            if (test.test(step)) {
                throw new IllegalStateException("refused " + step.n());
            }
        });
    }

    public void recovers() {
        failsOn(step -> false);
    }

    public void handle(EventEnvelope envelope, DeliveryContext context) throws Exception {
        Step step = envelope.payloadAs(Step.class);
        attempts.add(context);
        envelopes.add(envelope);
        behaviour.on(step, context);
        handled.add(step);
    }

    public List<Step> handled() {
        return List.copyOf(handled);
    }

    /** The numbers of a key's handled steps, in order. */
    public List<Integer> handled(String key) {
        return handled.stream()
                .filter(step -> step.key().equals(key))
                .map(Step::n)
                .toList();
    }

    public List<DeliveryContext> attempts() {
        return List.copyOf(attempts);
    }

    /** One for each attempt. */
    public List<EventEnvelope> envelopes() {
        return List.copyOf(envelopes);
    }
}
