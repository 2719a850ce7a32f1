package dev.eda.jdbc;

import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.eda.EventEnvelope;
import dev.eda.TenantContext;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** A tenant for each thread, and a {@code DataSource} that routes by it. */
final class TestTenants implements TenantContext {

    /** What listeners have written down. */
    final Queue<String> heard = new ConcurrentLinkedQueue<>();

    /** The URLs of the tenants that have a database of their own. */
    final Map<String, String> urls = new ConcurrentHashMap<>();

    /** A connection for one of these takes until the tenant is removed, or for ten seconds, and then fails. */
    final Set<String> down = ConcurrentHashMap.newKeySet();

    final AtomicInteger ownConnections = new AtomicInteger();
    volatile Consumer<EventEnvelope> behaviour = event -> {};

    /** It is inheritable, since that is how a tenant gets onto threads where it doesn't belong. */
    private final ThreadLocal<String> current = new InheritableThreadLocal<>();

    @Override
    public String current() {
        return current.get();
    }

    @Override
    public AutoCloseable enter(String tenant) {
        current.set(tenant);
        return current::remove;
    }

    @Override
    public Set<String> tenantsWithOwnDatabase() {
        return urls.keySet();
    }

    void run(String tenant, Runnable work) {
        current.set(tenant);
        try {
            work.run();
        } finally {
            current.remove();
        }
    }

    static class Routing extends AbstractRoutingDataSource implements AutoCloseable {

        private final TestTenants tenants;
        private final HikariDataSource shared = new HikariDataSource();

        Routing(TestTenants tenants, @Value("${spring.datasource.url}") String url) {
            this.tenants = tenants;
            shared.setJdbcUrl(url);
            shared.setMinimumIdle(1);
            setTargetDataSources(Map.of());
        }

        @Override
        protected String determineCurrentLookupKey() {
            return tenants.current();
        }

        @Override
        protected DataSource determineTargetDataSource() {
            String tenant = determineCurrentLookupKey();
            if (tenant == null || !tenants.urls.containsKey(tenant)) {
                return shared;
            }
            if (tenants.down.contains(tenant)) {
                await().dontCatchUncaughtExceptions().pollInSameThread().until(() -> !tenants.down.contains(tenant));
                throw new DataAccessResourceFailureException("The database is down");
            }
            tenants.ownConnections.incrementAndGet();
            return new DriverManagerDataSource(tenants.urls.get(tenant));
        }

        @Override
        public void close() {
            shared.close();
        }
    }
}
