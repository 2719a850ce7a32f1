package dev.eda.bridge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.eda.EventPublishException;
import dev.eda.spi.KeyLane;
import dev.eda.spi.Outgoing;
import dev.eda.workers.Polling;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** For a store that can't commit with the event: claim, publish, and only then confirm. */
final class ClaimingAcceptor implements Acceptor {

    private static final Log log = LogFactory.getLog(ClaimingAcceptor.class);

    /** After a crash, the sender's retries are refused for this long, and then taken. */
    private static final Duration LEASE = Duration.ofMinutes(1);

    private static final Duration CLAIM_TIMEOUT = Duration.ofSeconds(8);

    private final ClaimStore store;
    private final Duration timeToLive;
    private final Consumer<Outgoing> publisher;
    private final Workers workers;

    /**
     * This instance's claims, and when their leases end. Listeners can run for longer than a lease, and
     * this keeps duplicates on the same instance out even then.
     */
    private final Map<String, Instant> inProgress = new ConcurrentHashMap<>();

    ClaimingAcceptor(ClaimStore store, Duration timeToLive, Consumer<Outgoing> publisher, Workers workers) {
        this.store = store;
        this.timeToLive = timeToLive;
        this.publisher = publisher;
        this.workers = workers;
    }

    @Override
    public boolean isAtomic() {
        return false;
    }

    /** One bad event of an array doesn't keep the later ones from their listeners, unless they share its key. */
    @Override
    public List<Boolean> acceptOnce(List<Candidate> candidates) {
        List<Boolean> fresh = new ArrayList<>(candidates.size());
        Set<Object> failedLanes = new HashSet<>();
        EventPublishException failure = null;
        for (Candidate candidate : candidates) {
            Object lane = KeyLane.of(candidate.event().envelope());
            try {
                fresh.add(!failedLanes.contains(lane) && acceptOnce(candidate));
            } catch (EventPublishException e) {
                failure = requireNonNullElse(failure, e);
                failedLanes.add(lane);
            }
        }
        if (failure != null) {
            throw failure;
        }
        return fresh;
    }

    private boolean acceptOnce(Candidate candidate) {
        List<String> claimed = new ArrayList<>(2);
        boolean published = false;
        try {
            // Always the id and then the content, so that two requests can't wait for each other.
            for (String receipt : candidate.receipts()) {
                if (!claim(receipt)) {
                    return false;
                }
                claimed.add(receipt);
            }
            publisher.accept(candidate.event());
            published = true;
            return true;
        } finally {
            for (String receipt : claimed) {
                settle(receipt, published);
            }
        }
    }

    /** Returns false if the receipt is confirmed, waiting for the outcome of anyone who holds a claim on it. */
    private boolean claim(String receipt) {
        AtomicReference<ClaimStore.Outcome> outcome = new AtomicReference<>();
        BooleanSupplier settled = () -> {
            outcome.set(tryClaim(receipt));
            return outcome.get() != ClaimStore.Outcome.HELD;
        };
        if (!Polling.until(workers, CLAIM_TIMEOUT, settled)) {
            throw new ClaimHeldException();
        }
        return outcome.get() == ClaimStore.Outcome.CLAIMED;
    }

    private ClaimStore.Outcome tryClaim(String receipt) {
        if (inProgress.putIfAbsent(receipt, workers.clock().now().plus(LEASE)) != null) {
            return ClaimStore.Outcome.HELD;
        }
        ClaimStore.Outcome outcome = ClaimStore.Outcome.HELD;
        try {
            outcome = store.claim(receipt, LEASE);
            return outcome;
        } finally {
            if (outcome != ClaimStore.Outcome.CLAIMED) {
                inProgress.remove(receipt);
            }
        }
    }

    /** A failure here changes nothing about the reply: the claim runs out by itself. */
    private void settle(String receipt, boolean published) {
        try {
            if (published) {
                store.confirm(receipt, timeToLive);
            } else if (workers.clock().now().isBefore(requireNonNull(inProgress.get(receipt)))) {
                // After the lease, the entry may be another instance's claim or receipt.
                store.release(receipt);
            }
        } catch (RuntimeException e) {
            log.warn(
                    "A message's claim couldn't be "
                            + (published ? "confirmed, so a repeat would be published again" : "released"),
                    e);
        } finally {
            inProgress.remove(receipt);
        }
    }
}
