package dev.eda.jdbc.autoconfigure;

import dev.eda.autoconfigure.Settings;
import dev.eda.jdbc.TableNames;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.sql.init.DatabaseInitializationMode;
import org.springframework.util.StringUtils;

/**
 * The {@code eda.jdbc.*} properties.
 *
 * @param enabled Whether EDA uses the application's DataSource. If not, a broker works without outbox, parking and receipts.
 * @param schema Schema that holds EDA's tables. Defaults to the connection's own.
 * @param tablePrefix Prefix of the names of EDA's tables.
 * @param initializeSchema When to create or upgrade EDA's tables at start-up.
 * @param receiptRetention How long a transactional listener recognises an event that it has handled, with its unit.
 * @param localSettings Whether EDA may call set_config on PostgreSQL, for the time of a transaction. RDS Proxy pins connections that do.
 */
@ConfigurationProperties("eda.jdbc")
public record EdaJdbcProperties(
        @DefaultValue("true") boolean enabled,
        @Nullable String schema,
        @DefaultValue("eda_") String tablePrefix,
        @DefaultValue("always") DatabaseInitializationMode initializeSchema,
        @DefaultValue("7d") String receiptRetention,
        @DefaultValue("true") boolean localSettings) {

    TableNames tableNames() {
        return new TableNames(
                StringUtils.hasText(schema) ? identifier("eda.jdbc.schema", schema, 63) : null,
                identifier("eda.jdbc.table-prefix", tablePrefix, 40));
    }

    /** These go into SQL as they are, so nothing but a plain identifier will do. */
    private static String identifier(String key, String given, int maxLength) {
        String name = given.strip();
        if (!name.matches("[A-Za-z_]\\w*") || name.length() > maxLength) {
            throw Settings.mistake(
                    key, given, "Use up to " + maxLength + " letters, digits and underscores, and no digit first.");
        }
        return name;
    }
}
