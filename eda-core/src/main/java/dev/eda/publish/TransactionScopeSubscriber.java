package dev.eda.publish;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import org.springframework.transaction.reactive.TransactionContext;
import reactor.core.CoreSubscriber;
import reactor.core.Fuseable;
import reactor.util.context.Context;

/**
 * Passes each signal between two operators in their {@link TransactionScope}. It declines fusion, by which a later
 * operator would run an earlier one's code without any signal.
 */
final class TransactionScopeSubscriber<T> implements CoreSubscriber<T>, Fuseable.QueueSubscription<T> {

    private final CoreSubscriber<? super T> actual;
    private final @Nullable TransactionContext transaction;
    private @Nullable Subscription upstream;

    TransactionScopeSubscriber(CoreSubscriber<? super T> actual) {
        this.actual = actual;
        this.transaction = actual.currentContext().getOrDefault(TransactionContext.class, null);
    }

    @Override
    public Context currentContext() {
        return actual.currentContext();
    }

    @Override
    public void onSubscribe(Subscription subscription) {
        upstream = subscription;
        TransactionScope.run(transaction, () -> actual.onSubscribe(this));
    }

    @Override
    public void onNext(T value) {
        TransactionScope.run(transaction, () -> actual.onNext(value));
    }

    @Override
    public void onError(Throwable failure) {
        TransactionScope.run(transaction, () -> actual.onError(failure));
    }

    @Override
    public void onComplete() {
        TransactionScope.run(transaction, actual::onComplete);
    }

    @Override
    public void request(long count) {
        TransactionScope.run(transaction, () -> requireNonNull(upstream).request(count));
    }

    @Override
    public void cancel() {
        TransactionScope.run(transaction, requireNonNull(upstream)::cancel);
    }

    @Override
    public int requestFusion(int mode) {
        return Fuseable.NONE;
    }

    @Override
    public @Nullable T poll() {
        return null;
    }

    @Override
    public int size() {
        return 0;
    }

    @Override
    public boolean isEmpty() {
        return true;
    }

    @Override
    public void clear() {
        // Without fusion it holds no values.
    }
}
