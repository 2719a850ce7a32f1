package dev.eda.jdbc.autoconfigure;

import dev.eda.EdaConfigurationException;
import dev.eda.autoconfigure.Settings;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.Schema;
import dev.eda.spi.Provider;
import dev.eda.spi.ProviderFactory;
import java.time.Duration;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadata;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;

/** Opens the database and prepares its schema, when the engine asks for the {@code database} provider. */
final class DatabaseProviderFactory implements ProviderFactory {

    /** HikariCP's, for a pool that doesn't say. */
    private static final int USUAL_POOL_SIZE = 10;

    private final @Nullable DataSource dataSource;
    private final EdaJdbcProperties properties;
    private final DataSourcePoolMetadataProvider pools;

    DatabaseProviderFactory(
            @Nullable DataSource dataSource, EdaJdbcProperties properties, DataSourcePoolMetadataProvider pools) {
        this.dataSource = dataSource;
        this.properties = properties;
        this.pools = pools;
    }

    @Override
    public String name() {
        return "database";
    }

    @Override
    public Provider create(Context context) {
        if (dataSource == null) {
            throw new EdaConfigurationException(
                    "There are several DataSource beans, and EDA can't tell which should hold its tables.",
                    "Mark the one that your transactions use with @EdaDataSource, or make it @Primary.");
        }
        Duration receiptRetention = Settings.duration("eda.jdbc.receipt-retention", properties.receiptRetention());
        Database database = new Database(dataSource, properties.tableNames());
        new Schema(database)
                .prepare(
                        switch (properties.initializeSchema()) {
                            case ALWAYS -> true;
                            case EMBEDDED -> database.isInMemory();
                            case NEVER -> false;
                        });
        DataSourcePoolMetadata pool = pools.getDataSourcePoolMetadata(dataSource);
        Integer max = pool == null ? null : pool.getMax();
        return new DatabaseProvider(
                database, context, max == null || max < 1 ? USUAL_POOL_SIZE : max, receiptRetention);
    }
}
