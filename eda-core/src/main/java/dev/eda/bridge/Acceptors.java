package dev.eda.bridge;

import dev.eda.spi.Outgoing;
import dev.eda.spi.PublishTarget;
import dev.eda.workers.Loop;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Makes the acceptors of one kind of message, and prunes their stores. Thread-safe. */
public final class Acceptors {

    private final Workers workers;
    private final Duration timeToLive;
    private final Set<ClaimStore> stores = ConcurrentHashMap.newKeySet();
    private final Loop pruning;

    public Acceptors(String name, Workers workers, Duration timeToLive) {
        this.workers = workers;
        this.timeToLive = timeToLive;
        this.pruning = workers.loop("eda-" + name + "-pruning", this::prune);
        workers.clock().onAdvance(pruning::wakeUp);
    }

    /** Returns one that commits each event with its receipt if the store can, and otherwise one that claims first. */
    public Acceptor create(PublishTarget target, ClaimStore store) {
        stores.add(store);
        if (!(target instanceof PublishTarget.InStorage outbox)) {
            // A broker has deadlines of its own, and on the other buses the caller waits for the listeners.
            return new ClaimingAcceptor(store, timeToLive, target::acceptDurably, workers);
        }
        Consumer<Outgoing> publisher = event ->
                new StoreDeadline(workers).run(event.message().body().length, () -> outbox.acceptDurably(event));
        return store.atomicWith(outbox, timeToLive)
                .orElseGet(() -> new ClaimingAcceptor(store, timeToLive, publisher, workers));
    }

    public Loop pruning() {
        return pruning;
    }

    private Duration prune() {
        return stores.stream().filter(ClaimStore::prune).count() > 0 ? Duration.ZERO : Duration.ofMinutes(1);
    }
}
