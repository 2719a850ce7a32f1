package dev.eda.jdbc.inbox;

import dev.eda.bridge.Acceptor;
import dev.eda.bridge.StoreDeadline;
import dev.eda.jdbc.Deadlocks;
import dev.eda.jdbc.GroupCommit;
import dev.eda.spi.Outgoing;
import dev.eda.spi.PublishTarget;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** Commits events with their receipts. Deliveries that arrive while one commit is under way share the next. */
final class OutboxAcceptor implements Acceptor {

    /** A delivery larger than this commits by itself, so that it doesn't hold the small ones up. */
    private static final long MAX_SHARED_BYTES = 256 << 10;

    /** A delivery that has waited this long for a group commits by itself. */
    private static final Duration MAX_WAIT_FOR_GROUP = Duration.ofSeconds(2);

    /** One request's events, and after their commit whether each was new. */
    private record Delivery(List<Candidate> candidates, List<Boolean> fresh) {

        long bytes() {
            return candidates.stream()
                    .mapToLong(candidate -> candidate.event().message().body().length)
                    .sum();
        }
    }

    private final PublishTarget.InStorage outbox;
    private final JdbcClaimStore receipts;
    private final Duration timeToLive;
    private final StoreDeadline deadline;
    private final GroupCommit<Delivery> groupCommit;

    OutboxAcceptor(PublishTarget.InStorage outbox, JdbcClaimStore receipts, Duration timeToLive, Workers workers) {
        this.outbox = outbox;
        this.receipts = receipts;
        this.timeToLive = timeToLive;
        this.deadline = new StoreDeadline(workers);
        this.groupCommit = new GroupCommit<>(workers, MAX_WAIT_FOR_GROUP, group -> commit(group.takeRequests()));
    }

    @Override
    public boolean isAtomic() {
        return true;
    }

    @Override
    public List<Boolean> acceptOnce(List<Candidate> candidates) {
        Delivery delivery = new Delivery(candidates, new ArrayList<>());
        if (delivery.bytes() > MAX_SHARED_BYTES || !groupCommit.run(delivery)) {
            commit(List.of(delivery));
        }
        return delivery.fresh();
    }

    private void commit(List<Delivery> deliveries) {
        deadline.run(
                deliveries.stream().mapToLong(Delivery::bytes).sum(),
                () -> Deadlocks.retrying(() -> {
                    outbox.acceptChosenBy(() -> chooseNew(deliveries));
                    return deliveries;
                }));
    }

    /** Writes the receipts in the open transaction, and returns the events that had none. */
    private List<Outgoing> chooseNew(List<Delivery> deliveries) {
        SortedSet<String> keys = new TreeSet<>();
        deliveries.forEach(delivery -> delivery.candidates().forEach(each -> keys.addAll(each.receipts())));
        Set<String> unspent = keys.isEmpty() ? new HashSet<>() : receipts.record(keys, timeToLive);
        List<Outgoing> chosen = new ArrayList<>();
        for (Delivery delivery : deliveries) {
            // This may be the second attempt, after a deadlock.
            delivery.fresh().clear();
            for (Candidate candidate : delivery.candidates()) {
                boolean isNew = unspent.containsAll(candidate.receipts());
                delivery.fresh().add(isNew);
                if (isNew) {
                    candidate.receipts().forEach(unspent::remove);
                    chosen.add(candidate.event());
                }
            }
        }
        // A repeat under a new id mustn't use that id up.
        unspent.forEach(receipts::forget);
        return chosen;
    }
}
