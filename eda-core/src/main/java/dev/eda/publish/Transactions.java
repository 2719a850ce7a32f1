package dev.eda.publish;

import dev.eda.EventPublishException;
import dev.eda.spi.CurrentEvent;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * Follows each thread's transactions from their beginning. Spring's own flags look the same before, during and
 * after a commit, and a callback that is registered late misses the earlier steps; so this post-processor has every
 * transaction manager bean report each new transaction.
 */
public final class Transactions implements BeanPostProcessor, DisposableBean {

    private static final boolean JTA =
            ClassUtils.isPresent("jakarta.transaction.UserTransaction", Transactions.class.getClassLoader());
    private static final boolean REACTOR =
            ClassUtils.isPresent("reactor.core.publisher.Hooks", Transactions.class.getClassLoader());

    /** Innermost first. */
    private final ThreadLocal<Deque<TransactionBuffer>> open = ThreadLocal.withInitial(ArrayDeque::new);

    private final AtomicBoolean flushesPublish = new AtomicBoolean();
    private final List<ForeignTransactions> foreign = new CopyOnWriteArrayList<>();
    private volatile Consumer<PlatformTransactionManager> beforeBegin = manager -> {};

    @Override
    public Object postProcessBeforeInitialization(Object bean, String beanName) {
        if (bean instanceof ConfigurableTransactionManager configurable
                && bean instanceof PlatformTransactionManager manager) {
            configurable.addListener(new Watcher(manager));
        }
        Optional.ofNullable(JTA ? JtaTransactions.of(bean) : null).ifPresent(foreign::add);
        Optional.ofNullable(REACTOR ? ReactiveTransactions.of(bean) : null).ifPresent(foreign::add);
        return bean;
    }

    @Override
    public void destroy() {
        foreign.forEach(ForeignTransactions::close);
        foreign.clear();
    }

    /** Throws in a reactive or JTA transaction, unless the event belongs to another inside it that is followed. */
    void refuseIfForeign(Object event) {
        if (foreign.isEmpty()) {
            return;
        }
        for (ForeignTransactions kind : foreign) {
            if (kind.isActive() && !isFollowing()) {
                throw new EventPublishException("Can't publish " + event + " " + kind.refusal());
            }
        }
    }

    private boolean isFollowing() {
        TransactionBuffer buffer = current();
        return buffer != null && buffer.manager() != null;
    }

    /** The action runs on a thread that is about to begin a transaction, and has yet to take its connection. */
    public void beforeEachBegin(Consumer<PlatformTransactionManager> action) {
        beforeBegin = action;
    }

    /** Says that a commit's own flush may publish. Otherwise that is learnt from the first that does. */
    public void expectEventsFromFlushes() {
        flushesPublish.set(true);
    }

    /** The buffer of the thread's transaction, which may already have ended, or null outside one. */
    @Nullable
    TransactionBuffer current() {
        if (!TransactionSynchronizationManager.isActualTransactionActive()) {
            return null;
        }
        TransactionBuffer innermost = withoutFinished().peek();
        if (innermost != null && !innermost.isSuspended()) {
            return innermost;
        }
        // The manager isn't a bean of this context.
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            return follow(new TransactionBuffer(null, null, flushesPublish));
        }
        TransactionBuffer ended = new TransactionBuffer(null, null, flushesPublish);
        ended.afterCompletion(TransactionSynchronization.STATUS_UNKNOWN);
        return ended;
    }

    private TransactionBuffer follow(TransactionBuffer buffer) {
        TransactionSynchronizationManager.registerSynchronization(buffer);
        withoutFinished().push(buffer);
        return buffer;
    }

    /** No callback comes on every path out of a transaction, so finished ones are dropped here. */
    private Deque<TransactionBuffer> withoutFinished() {
        Deque<TransactionBuffer> stack = open.get();
        while (!stack.isEmpty() && stack.element().isOver()) {
            stack.pop();
        }
        return stack;
    }

    private final class Watcher implements TransactionExecutionListener {

        private final PlatformTransactionManager manager;

        Watcher(PlatformTransactionManager manager) {
            this.manager = manager;
        }

        @Override
        public void beforeBegin(TransactionExecution transaction) {
            beforeBegin.accept(manager);
        }

        @Override
        public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
            if (failure == null
                    && transaction.isNewTransaction()
                    && transaction instanceof TransactionStatus status
                    && TransactionSynchronizationManager.isSynchronizationActive()) {
                follow(new TransactionBuffer(manager, status, flushesPublish));
            }
        }

        @Override
        public void beforeCommit(TransactionExecution transaction) {
            TransactionBuffer buffer = withoutFinished().peek();
            if (buffer != null && buffer.isOf(transaction)) {
                CurrentEvent.ofThread().throwIfTimedOut();
                buffer.aboutToCommit(isLastListener());
            }
        }

        private boolean isLastListener() {
            return ((ConfigurableTransactionManager) manager).getTransactionExecutionListeners() instanceof List<?> all
                    && equals(all.get(all.size() - 1));
        }
    }
}
