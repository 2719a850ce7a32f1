package dev.eda.publish;

import org.jspecify.annotations.Nullable;
import org.springframework.transaction.reactive.TransactionContext;

/** The reactive transaction context of the operator that the thread is running. */
final class TransactionScope {

    private static final ThreadLocal<@Nullable TransactionContext> current = new ThreadLocal<>();

    private TransactionScope() {}

    static @Nullable TransactionContext current() {
        return current.get();
    }

    /** A null context hides the thread's, since one pipeline's signal can run another pipeline. */
    @SuppressWarnings("ReferenceEquality") // A context stands for one subscription's transactions.
    static void run(@Nullable TransactionContext context, Runnable work) {
        TransactionContext outer = current.get();
        if (outer == context) {
            work.run();
            return;
        }
        current.set(context);
        try {
            work.run();
        } finally {
            current.set(outer);
        }
    }

    /** Has a task run in the scope in which it was scheduled. */
    static Runnable carriedInto(Runnable task) {
        TransactionContext context = current.get();
        return context == null ? task : () -> run(context, task);
    }
}
