package dev.eda.jdbc.autoconfigure;

import dev.eda.EdaConfigurationException;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.Schema;
import dev.eda.jdbc.dialect.Dialects;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Opens databases as {@code eda.jdbc.*} says, for each module that has tables. It touches none until it is asked. */
public final class EdaDatabases {

    private final @Nullable DataSource chosen;
    private final EdaJdbcProperties properties;
    private @Nullable Database own;

    EdaDatabases(@Nullable DataSource chosen, EdaJdbcProperties properties) {
        this.chosen = chosen;
        this.properties = properties;
    }

    /** The one that holds the outbox. */
    public synchronized Database own() {
        if (own == null) {
            own = open(ownDataSource());
        }
        return own;
    }

    public boolean isEdasOwn(DataSource dataSource) {
        return dataSource.equals(chosen);
    }

    public Database open(DataSource dataSource) {
        return new Database(dataSource, properties.tableNames(), Dialects::forProduct);
    }

    /** Creates the tables if that is allowed, and checks their version. */
    public void prepare(Database database, Schema.Tables tables) {
        new Schema(database, tables)
                .prepare(
                        switch (properties.initializeSchema()) {
                            case ALWAYS -> true;
                            case EMBEDDED -> database.isInMemory();
                            case NEVER -> false;
                        });
    }

    DataSource ownDataSource() {
        if (chosen == null) {
            throw new EdaConfigurationException(
                    "There are several DataSource beans, and EDA can't tell which should hold its tables.",
                    "Mark the one that your transactions use with @EdaDataSource, or make it @Primary.");
        }
        return chosen;
    }
}
