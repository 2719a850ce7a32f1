package dev.eda.samples.billing;

import dev.eda.TenantContext;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The business for which a thread is working. Requests, listeners and Hibernate all go by it. */
@Component
class CurrentTenant implements TenantContext {

    private final ThreadLocal<String> tenant = new ThreadLocal<>();

    @Override
    public @Nullable String current() {
        return tenant.get();
    }

    @Override
    public Entered enter(String name) {
        tenant.set(name);
        return tenant::remove;
    }

    /** Leaving throws no checked exception. */
    interface Entered extends AutoCloseable {

        @Override
        void close();
    }
}
