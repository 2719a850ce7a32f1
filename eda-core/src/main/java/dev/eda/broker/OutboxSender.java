package dev.eda.broker;

import dev.eda.EventPublishException;
import dev.eda.deliver.ParkedChains;
import dev.eda.store.Chain;
import dev.eda.store.Failure;
import dev.eda.store.ParkedEvent;
import dev.eda.store.Parking;
import dev.eda.transport.Message;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import dev.eda.transport.SendFailure;
import dev.eda.workers.Workers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sends for an outbox. An event that the broker refuses for good becomes a dead letter, and the later ones of its key
 * are parked behind it, so that the outbox moves on.
 */
final class OutboxSender {

    /** The listener id of those dead letters. */
    static final String RELAY = "eda.relay";

    private static final Partition PARTITION = new Partition("outbox", 0);
    private static final int PAGE = 100;

    private final OrderedSender sender;
    private final Parking parking;
    private final ParkedChains held;
    private final Workers workers;
    private final BiConsumer<ParkedEvent, Throwable> onDeadLetter;

    // Only the relay's thread touches these.
    private CompletableFuture<?> reload = CompletableFuture.completedFuture(true);
    private boolean outdated = true;

    OutboxSender(
            OrderedSender sender, Parking parking, Workers workers, BiConsumer<ParkedEvent, Throwable> onDeadLetter) {
        this.sender = sender;
        this.parking = parking;
        this.held = new ParkedChains(parking);
        this.workers = workers;
        this.onDeadLetter = onDeadLetter;
    }

    OutboundWire wire() {
        return sender.wire();
    }

    /** Says that another instance may have been the relay until now, and may have parked events. */
    void takeOver() {
        outdated = true;
    }

    /** Returns the messages that have to stay in the outbox. The others are confirmed, or parked as refused. */
    List<SendFailure> send(List<Message> batch, Predicate<Message> resent) {
        reloadIfNeeded();
        List<Integer> left = IntStream.range(0, batch.size()).boxed().toList();
        while (true) {
            List<Integer> going =
                    left.stream().filter(index -> !parkIfHeld(batch.get(index))).toList();
            List<SendFailure> unsent = sender
                    .send(going.stream().map(batch::get).toList(), resent)
                    .stream()
                    .map(failure -> new SendFailure(going.get(failure.index()), failure.cause(), failure.refused()))
                    .toList();
            if (unsent.stream().noneMatch(SendFailure::refused)) {
                return unsent;
            }
            // The others may have failed only because of the refusals, so they get another try.
            unsent.stream()
                    .filter(SendFailure::refused)
                    .forEach(refusal -> parkRefused(batch.get(refusal.index()), refusal.cause()));
            left = unsent.stream()
                    .filter(failure -> !failure.refused())
                    .map(SendFailure::index)
                    .toList();
        }
    }

    /** It takes a thread of its own, because reading many parked rows could take longer than the relay's lease lasts. */
    private void reloadIfNeeded() {
        if (reload.isDone() && (!isLoaded() || held.isStale())) {
            outdated = false;
            reload = CompletableFuture.runAsync(held::reload, task -> workers.startDaemon("eda-relay-reload", task));
        }
    }

    private boolean isLoaded() {
        return !outdated && reload.isDone() && !reload.isCompletedExceptionally();
    }

    private boolean parkIfHeld(Message message) {
        Chain chain = chainOf(message);
        if (chain == null || !(isLoaded() ? held.holds(chain) : parking.holds(chain))) {
            return false;
        }
        parking.add(new ParkedEvent(0, RELAY, chain, received(message), ParkedEvent.Status.untried(null)));
        return true;
    }

    private void parkRefused(Message message, Throwable cause) {
        ParkedEvent row = new ParkedEvent(0, RELAY, chainOf(message), received(message), dead(cause, false));
        held.park(row).ifPresent(id -> report(id, row, row.status(), cause));
    }

    /** Whether a refused event has been replayed or discarded, and awaits {@link #resend}. Any thread may ask. */
    boolean hasReplays() {
        return !due(1).isEmpty();
    }

    /** Sends replayed events of these destinations, and those behind them. Returns the failures by destination. */
    Map<String, Throwable> resend(Predicate<String> destinations) {
        Map<String, Throwable> failures = new HashMap<>();
        for (Parking.Due due : due(PAGE)) {
            if (destinations.test(due.destination()) && !failures.containsKey(due.destination())) {
                // Removing a row makes the next one due, so a long chain goes on in the next round.
                held.run(due, PAGE, front -> resend(front, failures));
            }
        }
        return failures;
    }

    /** Returns whether the row has gone. */
    private boolean resend(Parking.Front front, Map<String, Throwable> failures) {
        ParkedEvent row = front.event();
        Optional<SendFailure> failure = sendAgain(row.received().message());
        if (failure.isEmpty()) {
            parking.remove(front);
        } else if (failure.get().refused()) {
            ParkedEvent.Status status = dead(failure.get().cause(), true);
            parking.update(row.id(), status);
            report(row.id(), row, status, failure.get().cause());
        } else {
            failures.put(row.received().message().destination(), failure.get().cause());
        }
        return failure.isEmpty();
    }

    private Optional<SendFailure> sendAgain(Message message) {
        return sender.send(List.of(message), resent -> true).stream().findFirst();
    }

    /**
     * Tries whether a failing destination works again, with its oldest message. Any thread may call it.
     *
     * @return whether the message was sent; if not, it is one for {@link #send} to deal with
     * @throws EventPublishException if the destination still fails
     */
    boolean probe(Message oldest) {
        Chain chain = chainOf(oldest);
        if (chain != null && parking.holds(chain)) {
            return false;
        }
        Optional<SendFailure> failure = sendAgain(oldest);
        if (failure.isPresent() && !failure.get().refused()) {
            throw new EventPublishException(
                    "The destination " + oldest.destination() + " still fails",
                    failure.get().cause());
        }
        return failure.isEmpty();
    }

    private List<Parking.Due> due(int max) {
        return parking.due(
                new Parking.Scope(Set.of(PARTITION), Set.of(RELAY)),
                workers.clock().now(),
                max);
    }

    private Received received(Message message) {
        return new Received(PARTITION, 0, message, workers.clock().now());
    }

    private ParkedEvent.Status dead(Throwable cause, boolean replay) {
        return new ParkedEvent.Status(
                ParkedEvent.State.DEAD,
                null,
                1,
                replay,
                Failure.of(cause, workers.clock().now()));
    }

    private void report(long id, ParkedEvent row, ParkedEvent.Status status, Throwable cause) {
        onDeadLetter.accept(new ParkedEvent(id, RELAY, row.chain(), row.received(), status), cause);
    }

    private static @Nullable Chain chainOf(Message message) {
        return message.key() == null ? null : new Chain(RELAY, message.destination(), message.key());
    }
}
