package dev.eda.test.conformance;

import dev.eda.TenantContext;
import org.jspecify.annotations.Nullable;

/** A tenant for each thread. As many applications' contexts do, it clears its value when it is closed. */
final class ThreadTenants implements TenantContext {

    private final ThreadLocal<String> current = new ThreadLocal<>();

    @Override
    public @Nullable String current() {
        return current.get();
    }

    @Override
    public AutoCloseable enter(String tenant) {
        current.set(tenant);
        return current::remove;
    }

    void run(String tenant, Runnable work) {
        current.set(tenant);
        try {
            work.run();
        } finally {
            current.remove();
        }
    }
}
