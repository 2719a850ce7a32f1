package dev.eda;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells EDA about the application's tenants. Declare one as a bean, over the thread-local value that your
 * {@code DataSource} or Hibernate already reads. Events then carry their publisher's tenant, listeners run in it, and
 * equal keys and ids of two tenants have nothing to do with each other. It is called from many threads.
 *
 * <p>A tenant's name is case-sensitive text of up to 100 characters, without control characters.
 */
public interface TenantContext {

    /** The tenant of the calling thread, or null if it has none. */
    @Nullable
    String current();

    /** Makes this the calling thread's tenant until the result is closed. EDA closes it on the same thread. */
    AutoCloseable enter(String tenant);

    /**
     * The tenants for which the {@code DataSource} leads to a database of their own. It may change while the application
     * runs. EDA asks for every event, so answer from memory.
     */
    default Set<String> tenantsWithOwnDatabase() {
        return Set.of();
    }
}
