package dev.eda.jdbc.autoconfigure;

import dev.eda.autoconfigure.Settings;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.Schema;
import dev.eda.spi.Provider;
import dev.eda.spi.ProviderFactory;
import java.time.Duration;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadata;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;

/** Opens the database and prepares its schema, when the engine asks for the {@code database} provider. */
final class DatabaseProviderFactory implements ProviderFactory {

    /** HikariCP's, for a pool that doesn't say. */
    private static final int USUAL_POOL_SIZE = 10;

    private final EdaDatabases databases;
    private final EdaJdbcProperties properties;
    private final DataSourcePoolMetadataProvider pools;

    DatabaseProviderFactory(
            EdaDatabases databases, EdaJdbcProperties properties, DataSourcePoolMetadataProvider pools) {
        this.databases = databases;
        this.properties = properties;
        this.pools = pools;
    }

    @Override
    public String name() {
        return "database";
    }

    @Override
    public Provider create(Context context) {
        Duration receiptRetention = Settings.duration("eda.jdbc.receipt-retention", properties.receiptRetention());
        Database database = databases.own();
        databases.prepare(database, Schema.CORE);
        DataSourcePoolMetadata pool = pools.getDataSourcePoolMetadata(databases.ownDataSource());
        Integer max = pool == null ? null : pool.getMax();
        return new DatabaseProvider(
                database, context, max == null || max < 1 ? USUAL_POOL_SIZE : max, receiptRetention);
    }
}
