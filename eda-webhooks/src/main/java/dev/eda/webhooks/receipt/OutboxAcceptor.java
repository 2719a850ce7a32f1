package dev.eda.webhooks.receipt;

import dev.eda.jdbc.outbox.OutboxWriter;
import dev.eda.spi.Outgoing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Commits events with their receipts. Deliveries that arrive while one commit is under way share the next. */
public final class OutboxAcceptor implements Acceptor {

    /** A delivery larger than this commits by itself, so that it doesn't hold the small ones up. */
    private static final long MAX_SHARED_BYTES = 256 << 10;

    private static final int MAX_SHARING = 64;

    private record Waiting(List<Candidate> candidates, CompletableFuture<List<Boolean>> outcome) {}

    private final OutboxWriter outbox;
    private final JdbcClaimStore receipts;
    private final Duration timeToLive;
    private final BlockingQueue<Waiting> queue = new LinkedBlockingQueue<>();

    /** One thread, which ends when it is idle. */
    private final Executor committer;

    public OutboxAcceptor(OutboxWriter outbox, JdbcClaimStore receipts, Duration timeToLive) {
        this.outbox = outbox;
        this.receipts = receipts;
        this.timeToLive = timeToLive;
        CustomizableThreadFactory threads = new CustomizableThreadFactory("eda-webhooks-");
        threads.setDaemon(true);
        this.committer = new ThreadPoolExecutor(0, 1, 5, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), threads);
    }

    @Override
    public boolean isAtomic() {
        return true;
    }

    @Override
    public List<Boolean> acceptOnce(List<Candidate> candidates) {
        if (candidates.stream()
                        .mapToLong(candidate -> candidate.event().message().body().length)
                        .sum()
                > MAX_SHARED_BYTES) {
            return commit(candidates);
        }
        Waiting waiting = new Waiting(candidates, new CompletableFuture<>());
        queue.add(waiting);
        committer.execute(this::commitWaiting);
        return waiting.outcome().join();
    }

    private void commitWaiting() {
        List<Waiting> batch = new ArrayList<>();
        if (queue.drainTo(batch, MAX_SHARING) == 0) {
            return;
        }
        try {
            List<Boolean> fresh = commit(batch.stream()
                    .flatMap(waiting -> waiting.candidates().stream())
                    .toList());
            int from = 0;
            for (Waiting waiting : batch) {
                waiting.outcome()
                        .complete(
                                fresh.subList(from, from + waiting.candidates().size()));
                from += waiting.candidates().size();
            }
        } catch (RuntimeException | Error e) {
            batch.forEach(waiting -> waiting.outcome().completeExceptionally(e));
        }
    }

    private List<Boolean> commit(List<Candidate> candidates) {
        return Deadlocks.retrying(() -> tryCommit(candidates));
    }

    private List<Boolean> tryCommit(List<Candidate> candidates) {
        List<Boolean> fresh = new ArrayList<>(candidates.size());
        SortedSet<String> keys = candidates.stream()
                .flatMap(candidate -> candidate.receipts().stream())
                .collect(Collectors.toCollection(TreeSet::new));
        outbox.acceptChosenBy(() -> {
            Set<String> unspent = keys.isEmpty() ? new HashSet<>() : receipts.record(keys, timeToLive);
            List<Outgoing> chosen = new ArrayList<>(candidates.size());
            for (Candidate candidate : candidates) {
                boolean isNew = unspent.containsAll(candidate.receipts());
                fresh.add(isNew);
                if (isNew) {
                    candidate.receipts().forEach(unspent::remove);
                    chosen.add(candidate.event());
                }
            }
            // A repeat under a new id mustn't use that id up.
            unspent.forEach(receipts::forget);
            return chosen;
        });
        return fresh;
    }
}
