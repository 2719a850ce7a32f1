package dev.eda.consume;

import static java.util.Objects.requireNonNull;

import dev.eda.deliver.DecodedEvent;
import dev.eda.listener.Recipient;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Hands events to their listeners, in order, and gathers them for listeners that take batches. */
public final class FanOut {

    private record Batch(Recipient recipient, List<DecodedEvent> events) {}

    private final Dispatcher dispatcher;

    public FanOut(Dispatcher dispatcher) {
        this.dispatcher = dispatcher;
    }

    /** Runs what {@link Lanes} hands over: one action, or some events. */
    public void run(List<Work> run) {
        if (run.get(0) instanceof Work.Action action) {
            action.action().run();
            return;
        }
        if (run.size() == 1) {
            runAlone((Work.Event) run.get(0));
            return;
        }
        List<Work.Event> begun = new ArrayList<>(run.size());
        List<Routed> events = new ArrayList<>(run.size());
        Throwable failure = null;
        try {
            for (Work work : run) {
                // Counted first, so that it is ended even if beginning it fails.
                begun.add((Work.Event) work);
                Routed event = ((Work.Event) work).begin();
                if (event == null) {
                    begun.remove(begun.size() - 1);
                } else {
                    events.add(event);
                }
            }
            deliver(events);
        } catch (RuntimeException | Error e) {
            failure = e;
        }
        for (Work.Event work : begun) {
            work.end(failure);
        }
    }

    private void runAlone(Work.Event work) {
        Throwable failure = null;
        try {
            Routed routed = work.begin();
            if (routed == null) {
                return;
            }
            deliver(routed.event(), routed.recipients());
        } catch (RuntimeException | Error e) {
            failure = e;
        }
        work.end(failure);
    }

    public void deliver(DecodedEvent event, List<Recipient> recipients) {
        for (int i = 0; i < recipients.size(); i++) {
            dispatcher.deliver(recipients.get(i), event);
        }
    }

    public void deliver(List<Routed> events) {
        if (events.size() == 1) {
            deliver(events.get(0).event(), events.get(0).recipients());
            return;
        }
        Map<String, Batch> bySubscriber = new LinkedHashMap<>();
        for (Routed routed : events) {
            for (Recipient recipient : routed.recipients()) {
                Batch open = bySubscriber.get(recipient.subscriberId());
                // A bean's batch goes out before any other method of it is called, which keeps the bean's order.
                if (open != null && !open.recipient().equals(recipient)) {
                    deliver(requireNonNull(bySubscriber.remove(recipient.subscriberId())));
                }
                if (recipient.listener().options().batch()) {
                    bySubscriber
                            .computeIfAbsent(
                                    recipient.subscriberId(), unused -> new Batch(recipient, new ArrayList<>()))
                            .events()
                            .add(routed.event());
                } else {
                    dispatcher.deliver(recipient, routed.event());
                }
            }
        }
        bySubscriber.values().forEach(this::deliver);
    }

    private void deliver(Batch batch) {
        Recipient recipient = batch.recipient();
        List<DecodedEvent> together = new ArrayList<>();
        List<DecodedEvent> apart = new ArrayList<>();
        Set<Object> lanesApart = new HashSet<>();
        for (DecodedEvent event : batch.events()) {
            Object lane = Work.laneOf(event.envelope());
            try {
                if (lanesApart.contains(lane) || event.unreadable() != null || !dispatcher.mayRun(recipient, event)) {
                    lanesApart.add(lane);
                    apart.add(event);
                } else if (recipient.accepts(event.envelope())) {
                    together.add(event);
                }
            } catch (RuntimeException e) {
                // It will fail again by itself, where the failure is dealt with.
                lanesApart.add(lane);
                apart.add(event);
            }
        }
        // A failed batch doesn't say which event was at fault, so each then gets its own attempts.
        if (together.size() < 2 || !dispatcher.tryBatch(recipient, together)) {
            together.forEach(event -> dispatcher.deliver(recipient, event));
        }
        apart.forEach(event -> dispatcher.deliver(recipient, event));
    }
}
