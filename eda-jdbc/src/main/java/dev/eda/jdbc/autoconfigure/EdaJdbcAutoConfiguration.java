package dev.eda.jdbc.autoconfigure;

import dev.eda.autoconfigure.EdaAutoConfiguration;
import dev.eda.autoconfigure.Settings;
import dev.eda.bridge.Inbox;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.Schema;
import dev.eda.jdbc.inbox.JdbcClaimStore;
import dev.eda.jdbc.store.JdbcKeyStore;
import dev.eda.privacy.SubjectKeyStore;
import dev.eda.spi.Tenants;
import dev.eda.store.Roster;
import dev.eda.store.Storage;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.metadata.CompositeDataSourcePoolMetadataProvider;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadata;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.boot.sql.init.DatabaseInitializationMode;
import org.springframework.boot.sql.init.dependency.DatabaseInitializationDependencyConfigurer;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;

/** Offers the {@code database} provider, and an outbox for brokers. Nothing touches the database unless a durable provider is in use. */
@AutoConfiguration(after = DataSourceAutoConfiguration.class, before = EdaAutoConfiguration.class)
@EnableConfigurationProperties(EdaJdbcProperties.class)
@Import(DatabaseInitializationDependencyConfigurer.class)
@ImportRuntimeHints(EdaJdbcAutoConfiguration.Hints.class)
public final class EdaJdbcAutoConfiguration {

    /** HikariCP's, for a pool that doesn't say. */
    private static final int USUAL_POOL_SIZE = 10;

    /** Exists after Flyway and Liquibase, which may create the tables, and of which Flyway refuses a schema that isn't empty. */
    @Bean
    @DependsOnDatabaseInitialization
    Initialized edaDatabaseInitialized() {
        return new Initialized();
    }

    @Bean
    @ConditionalOnBean(DataSource.class)
    @ConditionalOnMissingBean
    EdaDatabases edaDatabases(
            ObjectProvider<Initialized> initialized,
            Environment environment,
            EdaJdbcProperties properties,
            Tenants tenants,
            @EdaDataSource ObjectProvider<DataSource> marked,
            ObjectProvider<DataSource> all) {
        // Deferred initialization comes after JPA's start, which needs the publisher if an entity listener does.
        boolean deferred = environment.getProperty("spring.jpa.defer-datasource-initialization", Boolean.class, false);
        if (!deferred || properties.initializeSchema() != DatabaseInitializationMode.ALWAYS) {
            initialized.getObject();
        }
        // Resolved now, so that Spring closes the pool only after the engine.
        return new EdaDatabases(marked.getIfAvailable(all::getIfUnique), properties, tenants);
    }

    @Bean
    @ConditionalOnBean(DataSource.class)
    @ConditionalOnBooleanProperty(name = "eda.jdbc.enabled", matchIfMissing = true)
    @ConditionalOnMissingBean
    Storage.Factory edaStorageFactory(
            EdaDatabases databases,
            EdaJdbcProperties properties,
            ObjectProvider<DataSourcePoolMetadataProvider> pools) {
        // An engine may open its storage twice, and has one heartbeat.
        Map<Workers, Heartbeat> heartbeats = new ConcurrentHashMap<>();
        return (namespace, application, workers) -> {
            Duration receiptRetention = Settings.duration("eda.jdbc.receipt-retention", properties.receiptRetention());
            Database database = databases.own();
            databases.prepare(database, Schema.CORE);
            Heartbeat heartbeat = heartbeats.computeIfAbsent(
                    workers, unused -> new Heartbeat(database, databases::openTenantDatabases, workers));
            // The rest of the start already takes locks, and may have to wait for those of a frozen instance.
            heartbeat.start();
            DataSourcePoolMetadata pool = new CompositeDataSourcePoolMetadataProvider(
                            pools.stream().toList())
                    .getDataSourcePoolMetadata(databases.ownDataSource());
            Integer max = pool == null ? null : pool.getMax();
            return new JdbcStorage(
                    databases,
                    namespace,
                    application,
                    workers,
                    heartbeat,
                    max == null || max < 1 ? USUAL_POOL_SIZE : max,
                    receiptRetention);
        };
    }

    /** Whatever the provider is, since an event store or a message store may outlast the process. */
    @Bean
    @ConditionalOnBean(DataSource.class)
    @ConditionalOnMissingBean
    SubjectKeyStore.Factory edaKeyStoreFactory(
            EdaDatabases databases, ObjectProvider<Tenants> tenants, ObjectProvider<Workers> workers) {
        return namespace -> {
            databases.prepare(databases.own(), Schema.CORE);
            return new JdbcKeyStore(
                    databases.own(),
                    namespace,
                    tenants.getObject().detached(workers.getObject().executor("eda-keys-")));
        };
    }

    @Bean
    @ConditionalOnBean(DataSource.class)
    Inbox.Table edaInboxTable(EdaDatabases databases, Workers workers) {
        return () -> new JdbcClaimStore(databases.own(), "eda_inbox", workers);
    }

    static final class Initialized {}

    static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            // These are the scripts of every module that has tables.
            hints.resources().registerPattern("dev/eda/*/schema/**");
            new BindingReflectionHintsRegistrar().registerReflectionHints(hints.reflection(), Roster.Entry.class);
            hints.reflection().registerType(Roster.Entry[].class);
        }
    }
}
