package dev.eda.publish;

import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Operators;
import reactor.core.scheduler.Schedulers;

/**
 * Reactive transactions live in a subscriber's context, which {@code publish} can't see. So Reactor's hooks show it
 * to the thread for as long as an operator runs. They apply to the whole JVM, and are there only while an application
 * has such transactions. Loaded only if Reactor is there.
 */
final class ReactiveTransactions implements ForeignTransactions {

    private static final String HOOK = ReactiveTransactions.class.getName();

    private static int users;

    private ReactiveTransactions() {}

    static @Nullable ForeignTransactions of(Object bean) {
        if (!(bean instanceof ReactiveTransactionManager || bean instanceof TransactionalOperator)) {
            return null;
        }
        addHooks();
        return new ReactiveTransactions();
    }

    private static synchronized void addHooks() {
        if (users++ == 0) {
            Function<? super Publisher<Object>, ? extends Publisher<Object>> lift =
                    Operators.liftPublisher((source, subscriber) -> new TransactionScopeSubscriber<>(subscriber));
            // A single value is computed within a call from the next operator, and Reactor's shortcuts for it stay.
            Hooks.onEachOperator(HOOK, source -> source instanceof Callable ? source : lift.apply(source));
            // With subscribeOn, a source runs on another thread before any signal has passed.
            Schedulers.onScheduleHook(HOOK, TransactionScope::carriedInto);
        }
    }

    private static synchronized void removeHooks() {
        if (--users == 0) {
            Hooks.resetOnEachOperator(HOOK);
            Schedulers.resetOnScheduleHook(HOOK);
        }
    }

    @Override
    public boolean isActive() {
        TransactionContext context = TransactionScope.current();
        // The synchronizations are taken away once the outcome is known, just before they are told of it.
        return context != null && context.isActualTransactionActive() && context.getSynchronizations() != null;
    }

    @Override
    public String refusal() {
        return "in a reactive transaction, because it would be delivered even after a rollback."
                + " Publish after the transactional part has completed, or use a JDBC or JPA transaction.";
    }

    @Override
    public void close() {
        removeHooks();
    }
}
