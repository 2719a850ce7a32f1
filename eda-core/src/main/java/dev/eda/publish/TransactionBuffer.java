package dev.eda.publish;

import dev.eda.EventPublishException;
import dev.eda.spi.Monitor;
import dev.eda.spi.Outgoing;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.TransactionInfo;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * One transaction's events. They are staged together just before the commit; those that come later are staged at
 * once, and those that come after the end are accepted on their own. Only the transaction's thread uses it.
 */
final class TransactionBuffer implements TransactionSynchronization, TransactionInfo {

    private enum Phase {
        OPEN,
        COMMITTING,
        ENDED
    }

    private static final @Nullable Class<?> JPA = jpaFactoryType();

    private record Buffered(PublishTarget publishTarget, List<Outgoing> events, Monitor monitor) {

        void report() {
            events.forEach(event -> monitor.published(event.envelope()));
        }
    }

    private record Mark(Object savepoint, int buffered, int staged) {}

    private final @Nullable PlatformTransactionManager manager;
    private final @Nullable TransactionStatus status;
    private final AtomicBoolean flushesPublish;
    private final boolean readOnly = TransactionSynchronizationManager.isCurrentTransactionReadOnly();

    private final List<Buffered> buffered = new ArrayList<>();
    private final List<PublishTarget.Staged> staged = new ArrayList<>();
    private final List<Mark> marks = new ArrayList<>();
    private Phase phase = Phase.OPEN;
    private boolean suspended;
    private boolean rollbackOnly;
    private @Nullable LastWrite lastWrite;

    /**
     * Creates a buffer. Manager and status are null for a transaction whose beginning wasn't seen.
     *
     * @param flushesPublish whether an event has ever been published during the flush of a commit. Such an event may be
     *     written before its entity's row is locked, so from then on every JPA transaction is flushed before its events
     *     are staged, even if it has none yet.
     */
    TransactionBuffer(
            @Nullable PlatformTransactionManager manager,
            @Nullable TransactionStatus status,
            AtomicBoolean flushesPublish) {
        this.flushesPublish = flushesPublish;
        this.manager = manager;
        this.status = status;
    }

    void add(PublishTarget publishTarget, List<Outgoing> events, Monitor monitor) {
        Buffered entry = new Buffered(publishTarget, events, monitor);
        switch (phase) {
            case OPEN -> buffered.add(entry);
            case COMMITTING -> {
                flushesPublish.set(true);
                staged.add(reporting(publishTarget.stage(events), List.of(entry)));
            }
            case ENDED -> {
                publishTarget.acceptAfter(this, events);
                entry.report();
            }
        }
    }

    /** For something that has been written at once. It hears of a rollback to an earlier savepoint too. */
    void add(PublishTarget.Staged written) {
        staged.add(written);
    }

    private static PublishTarget.Staged reporting(PublishTarget.Staged staged, List<Buffered> entries) {
        return committed -> {
            try {
                if (committed) {
                    entries.forEach(Buffered::report);
                }
            } finally {
                staged.complete(committed);
            }
        };
    }

    /** First, so that every other callback finds the phase up to date. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public void savepoint(Object savepoint) {
        marks.add(new Mark(savepoint, buffered.size(), staged.size()));
    }

    @Override
    public void savepointRollback(Object savepoint) {
        // Searched from the end, and later marks dropped, so that many savepoints in a row stay cheap.
        while (!marks.isEmpty() && !marks.get(marks.size() - 1).savepoint().equals(savepoint)) {
            marks.remove(marks.size() - 1);
        }
        // A savepoint that has no mark is older than this buffer.
        Mark mark = marks.isEmpty() ? new Mark(savepoint, 0, 0) : marks.get(marks.size() - 1);
        buffered.subList(Math.min(mark.buffered(), buffered.size()), buffered.size())
                .clear();
        complete(staged.subList(mark.staged(), staged.size()), false);
    }

    @Override
    public void beforeCommit(boolean readOnly) {
        // JPA's and JTA's managers go through these steps even when they can only roll back.
        rollbackOnly = status instanceof DefaultTransactionStatus known && known.isGlobalRollbackOnly();
        // Without a status, the manager doesn't report its commit, and this is the last chance.
        if (status == null) {
            stageBuffered(false);
        }
    }

    /**
     * Called after every callback that comes before the commit, so that all their locks are held.
     *
     * @param onlyCommitFollows whether nothing else can still run or fail in this transaction
     */
    void aboutToCommit(boolean onlyCommitFollows) {
        if (rollbackOnly) {
            return;
        }
        try {
            // JPA's pending updates go first: their row locks are what orders two transactions' events.
            // Entity callbacks that publish meanwhile still find the buffer open.
            if (status != null && !readOnly && (!buffered.isEmpty() || flushesPublish.get()) && managesJpa()) {
                status.flush();
            }
            phase = Phase.COMMITTING;
            boolean hasEvents = !buffered.isEmpty();
            stageBuffered(onlyCommitFollows);
            LastWrite write = takeLastWrite();
            if (write != null) {
                write.run(onlyCommitFollows && !hasEvents);
            }
        } catch (TransactionException e) {
            // Spring doesn't roll back after one of these, a time-out for example, and restoring auto-commit would
            // then commit the transaction's work without its events.
            throw new EventPublishException("The transaction's events couldn't be stored", e);
        }
    }

    /**
     * Any other manager would flush the transaction's synchronizations. Those have written all that they had by now,
     * and may have closed their sessions.
     */
    private boolean managesJpa() {
        return JPA != null
                && manager instanceof ResourceTransactionManager local
                && JPA.isInstance(local.getResourceFactory());
    }

    private static @Nullable Class<?> jpaFactoryType() {
        String name = "jakarta.persistence.EntityManagerFactory";
        ClassLoader loader = TransactionBuffer.class.getClassLoader();
        return ClassUtils.isPresent(name, loader) ? ClassUtils.resolveClassName(name, loader) : null;
    }

    boolean isOf(TransactionExecution transaction) {
        return transaction.equals(status);
    }

    @Override
    public void afterCommit() {
        afterCompletion(STATUS_COMMITTED);
    }

    @Override
    public void afterCompletion(int outcome) {
        phase = Phase.ENDED;
        if (outcome == STATUS_COMMITTED) {
            // Anything left came too late for a transaction whose manager doesn't report its commit.
            stageBuffered(false);
        }
        buffered.clear();
        complete(staged, outcome == STATUS_COMMITTED);
    }

    private void stageBuffered(boolean onlyCommitFollows) {
        if (buffered.isEmpty()) {
            return;
        }
        Map<PublishTarget, List<Buffered>> byTarget = new LinkedHashMap<>(4);
        for (Buffered entry : buffered) {
            byTarget.computeIfAbsent(entry.publishTarget(), unused -> new ArrayList<>())
                    .add(entry);
        }
        buffered.clear();
        boolean last = onlyCommitFollows && byTarget.size() == 1;
        byTarget.forEach((publishTarget, entries) -> {
            List<Outgoing> events = new ArrayList<>();
            entries.forEach(entry -> events.addAll(entry.events()));
            staged.add(reporting(last ? publishTarget.stageLast(this, events) : publishTarget.stage(events), entries));
        });
    }

    /** If one throws, the others stay in the list, for the transaction's last callback. */
    private static void complete(List<PublishTarget.Staged> batches, boolean committed) {
        while (!batches.isEmpty()) {
            batches.remove(0).complete(committed);
        }
    }

    @Override
    public void suspend() {
        suspended = true;
    }

    @Override
    public void resume() {
        suspended = false;
    }

    boolean isSuspended() {
        return suspended;
    }

    @Override
    public boolean hasEnded() {
        return phase == Phase.ENDED;
    }

    /** Whether the last callback has run, so that the thread is out of this transaction. */
    boolean isOver() {
        return status != null ? status.isCompleted() : hasEnded();
    }

    @Override
    public @Nullable PlatformTransactionManager manager() {
        return manager;
    }

    @Override
    public boolean isReadOnly() {
        return readOnly;
    }

    @Override
    public boolean writeLast(LastWrite write) {
        boolean possible = status != null && phase == Phase.OPEN && lastWrite == null;
        if (possible) {
            lastWrite = write;
        }
        return possible;
    }

    @Override
    public @Nullable LastWrite takeLastWrite() {
        LastWrite taken = lastWrite;
        lastWrite = null;
        return taken;
    }
}
