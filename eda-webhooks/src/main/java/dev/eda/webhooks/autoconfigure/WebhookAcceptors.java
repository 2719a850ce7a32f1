package dev.eda.webhooks.autoconfigure;

import static dev.eda.autoconfigure.Settings.mistake;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.eda.autoconfigure.Settings;
import dev.eda.bridge.Acceptor;
import dev.eda.bridge.Acceptors;
import dev.eda.bridge.ClaimStore;
import dev.eda.bridge.MemoryClaimStore;
import dev.eda.bridge.StoreDeadline;
import dev.eda.engine.ModuleContext;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.Schema;
import dev.eda.jdbc.autoconfigure.EdaDatabases;
import dev.eda.jdbc.inbox.JdbcClaimStore;
import dev.eda.spi.PublishTarget;
import dev.eda.webhooks.autoconfigure.WebhookProperties.Store;
import dev.eda.webhooks.provider.Endpoint;
import dev.eda.webhooks.receipt.CacheClaimStore;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanNotOfRequiredTypeException;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.support.NoOpCache;
import org.springframework.context.SmartLifecycle;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Chooses each provider's store, and prunes those that are in use. */
final class WebhookAcceptors implements SmartLifecycle {

    static final String CACHE_NAME = "eda-webhooks";
    private static final String STORE = "eda.webhooks.idempotency.store";
    private static final boolean JDBC =
            ClassUtils.isPresent("dev.eda.jdbc.Database", WebhookAcceptors.class.getClassLoader());

    private final WebhookProperties.Idempotency properties;
    private final ModuleContext engine;
    private final EngineClock clock;
    private final BeanFactory beans;

    private final Map<Store, ClaimStore> stores = new ConcurrentHashMap<>();
    private final Map<PublishTarget, Acceptor> byTarget = new HashMap<>();
    private final Acceptors acceptors;

    WebhookAcceptors(WebhookProperties all, ModuleContext engine, BeanFactory beans) {
        this.properties = all.idempotency();
        this.engine = engine;
        this.clock = engine.workers().clock();
        this.beans = beans;
        Duration timeToLive = Settings.duration("eda.webhooks.idempotency.ttl", properties.ttl());
        if (timeToLive.toMillis() < 1) {
            throw mistake(
                    "eda.webhooks.idempotency.ttl",
                    properties.ttl(),
                    "Set it to longer than the providers retry, such as 31d.");
        }
        this.acceptors = new Acceptors("webhook", engine.workers(), timeToLive);
    }

    Acceptor of(Endpoint endpoint) {
        return byTarget.computeIfAbsent(
                engine.pipeline().targetOf(endpoint.naming().destination()), this::create);
    }

    private Acceptor create(PublishTarget target) {
        boolean outbox = target instanceof PublishTarget.InStorage;
        Store kind = requireNonNullElse(properties.store(), outbox ? Store.DATABASE : Store.MEMORY);
        ClaimStore store = stores.computeIfAbsent(kind, this::store);
        boolean isApart = kind == Store.DATABASE && !(outbox && Jdbc.isEdasOwn(beans, properties.connection()));
        return acceptors.create(target, isApart ? new StoreDeadline(engine.workers()).around(store) : store);
    }

    private ClaimStore store(Store kind) {
        try {
            return switch (kind) {
                case MEMORY -> memory();
                case CACHE -> CacheClaimStore.of(cache(), clock);
                case DATABASE -> {
                    if (!JDBC) {
                        throw mistake(
                                STORE,
                                "database",
                                "That store needs the dependency dev.eda:eda-jdbc, and a DataSource.");
                    }
                    yield Jdbc.store(beans, properties.connection(), engine.workers());
                }
            };
        } catch (NoSuchBeanDefinitionException | BeanNotOfRequiredTypeException e) {
            String needs = kind == Store.CACHE
                    ? "a CacheManager (eda.webhooks.idempotency.cache-store"
                    : "a DataSource (eda.webhooks.idempotency.connection";
            throw mistake(
                    STORE,
                    kind.name().toLowerCase(Locale.ROOT),
                    "It needs " + needs + " names one): " + e.getMessage());
        }
    }

    private ClaimStore memory() {
        if (properties.maxEntries() < 1) {
            throw mistake("eda.webhooks.idempotency.max-entries", properties.maxEntries(), "Set it to 1 or more.");
        }
        return new MemoryClaimStore(properties.maxEntries(), clock);
    }

    private Cache cache() {
        String name = properties.cacheStore();
        CacheManager manager = StringUtils.hasText(name)
                ? beans.getBean(name.strip(), CacheManager.class)
                : beans.getBean(CacheManager.class);
        Cache cache = manager.getCache(CACHE_NAME);
        if (cache == null || cache instanceof NoOpCache) {
            throw mistake(
                    STORE,
                    "cache",
                    "Give the CacheManager a real cache named " + CACHE_NAME + ", as in spring.cache.cache-names.");
        }
        return cache;
    }

    @Override
    public void start() {

        acceptors.pruning().start();
    }

    @Override
    public void stop() {

        acceptors.pruning().stop(Duration.ofSeconds(5));
    }

    @Override
    public boolean isRunning() {
        return acceptors.pruning().isRunning();
    }

    /** Loaded only if eda-jdbc is there. */
    private static final class Jdbc {

        private static final Schema.Tables TABLES = new Schema.Tables(
                "eda-webhooks", "eda_webhook_schema", "dev/eda/webhooks/schema/%s/V%d__eda_webhooks.sql", 1);

        static boolean isEdasOwn(BeanFactory beans, @Nullable String connection) {
            return !StringUtils.hasText(connection)
                    || beans.getBean(EdaDatabases.class).isEdasOwn(beans.getBean(connection.strip(), DataSource.class));
        }

        static ClaimStore store(BeanFactory beans, @Nullable String connection, Workers workers) {
            EdaDatabases databases = beans.getBean(EdaDatabases.class);
            Database database = isEdasOwn(beans, connection)
                    ? databases.own()
                    : databases.open(beans.getBean(requireNonNull(connection).strip(), DataSource.class));
            databases.prepare(database, TABLES);
            return new JdbcClaimStore(database, "eda_webhook_receipt", workers);
        }
    }
}
