package dev.eda.faults;

import dev.eda.TenantContext;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Three of four keys belong to a tenant. One of those is listed as having its own database, so its events take that way. */
final class NodeTenants implements TenantContext {

    private static final List<@Nullable String> TENANTS = Arrays.asList(null, "a", "b", "own");

    private final ThreadLocal<String> current = new ThreadLocal<>();

    static @Nullable String of(String key) {
        return TENANTS.get(Math.floorMod(key.hashCode(), TENANTS.size()));
    }

    @Override
    public @Nullable String current() {
        return current.get();
    }

    @Override
    public AutoCloseable enter(String tenant) {
        current.set(tenant);
        return current::remove;
    }

    @Override
    public Set<String> tenantsWithOwnDatabase() {
        return Set.of("own");
    }
}
