package dev.eda.spi;

import dev.eda.TenantContext;
import dev.eda.TenantNames;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.lang.Contract;
import org.springframework.util.function.SingletonSupplier;

/** The application's {@link TenantContext}, or the lack of one. It is a bean. Thread-safe. */
public final class Tenants {

    public static final Tenants NONE = new Tenants(null, Runnable::run);

    /** A tenant that has been entered. */
    public interface Scope extends AutoCloseable {

        @Override
        void close();
    }

    /** Something that the application makes itself, and that is told about the tenants afterwards. */
    public interface Aware {

        void setTenants(Tenants tenants);
    }

    private static final Scope UNCHANGED = () -> {};

    private final @Nullable Supplier<TenantContext> context;
    private final Executor cleanThreads;

    /**
     * Creates it.
     *
     * @param context asked late, since the bean may itself need the publisher
     * @param cleanThreads threads that inherit no thread-local value
     */
    public Tenants(@Nullable Supplier<TenantContext> context, Executor cleanThreads) {
        this.context = context == null ? null : SingletonSupplier.of(context)::obtain;
        this.cleanThreads = cleanThreads;
    }

    /** Whether the application has a {@link TenantContext}. */
    public boolean isDeclared() {
        return context != null;
    }

    /** The thread's tenant. Without a {@link TenantContext}, that is the one of the event that it is handling. */
    public @Nullable String current() {
        return current(CurrentEvent.ofThread());
    }

    /** The same for a caller that already has the thread's {@link CurrentEvent}. */
    public @Nullable String current(CurrentEvent handling) {
        if (context == null) {
            return handling.events().isEmpty()
                    ? null
                    : TenantNames.real(handling.events().get(0).tenant());
        }
        String tenant = context.get().current();
        return tenant == null ? null : TenantNames.check(tenant);
    }

    /** The tenant that the thread is in. Without a {@link TenantContext} there is none, whatever event it is handling. */
    public @Nullable String entered() {
        return context == null ? null : current();
    }

    /** A key or an id, as the thread's tenant means it. */
    public String qualify(String name) {
        return TenantNames.qualify(current(), name);
    }

    public Set<String> withOwnDatabase() {
        return context == null ? Set.of() : context.get().tenantsWithOwnDatabase();
    }

    @Contract("null -> false")
    public boolean hasOwnDatabase(@Nullable String tenant) {
        return tenant != null && withOwnDatabase().contains(tenant);
    }

    /** The thread's tenant, if that has a database of its own. It refuses no name, since it is asked for work that isn't EDA's too. */
    public @Nullable String currentWithOwnDatabase() {
        String tenant = context == null ? null : context.get().current();
        return hasOwnDatabase(tenant) ? tenant : null;
    }

    /**
     * Has the thread be in this tenant until the result is closed.
     *
     * @throws IllegalStateException if it is to be in none and is in one, since a tenant can't be left from inside
     */
    public Scope enter(@Nullable String named) {
        if (context == null) {
            return UNCHANGED;
        }
        String tenant = TenantNames.real(named);
        TenantContext tenants = context.get();
        String outer = tenants.current();
        if (Objects.equals(outer, tenant)) {
            return UNCHANGED;
        }
        if (tenant == null) {
            throw new IllegalStateException("Work that belongs to no tenant can't run on a thread that is in one."
                    + " Check that everything which enters a tenant also leaves it.");
        }
        AutoCloseable entered = tenants.enter(tenant);
        return () -> {
            try {
                entered.close();
            } catch (Exception e) {
                throw new IllegalStateException("The TenantContext couldn't leave its tenant", e);
            }
            // Many contexts clear their value when they are closed, and the caller would go on without its own.
            if (outer != null && !outer.equals(tenants.current())) {
                var unused = tenants.enter(outer);
            }
        };
    }

    /** Runs the work in this tenant. Work for no tenant moves to another thread if this one is in a tenant. */
    public <T extends @Nullable Object> T within(@Nullable String tenant, Supplier<T> work) {
        if (tenant == null && context != null && context.get().current() != null) {
            try {
                return CompletableFuture.supplyAsync(work, cleanThreads).join();
            } catch (CompletionException e) {
                throw e.getCause() instanceof RuntimeException cause ? cause : e;
            }
        }
        try (Scope entered = enter(tenant)) {
            return work.get();
        }
    }

    /** Keeps an executor from passing its caller's tenant on, as a task decorator or an inheritable value would. */
    public Executor detached(Executor executor) {
        return context == null
                ? executor
                : task -> within(null, () -> {
                    executor.execute(task);
                    return true;
                });
    }
}
