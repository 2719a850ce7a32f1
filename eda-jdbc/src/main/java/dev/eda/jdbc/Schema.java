package dev.eda.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.EdaConfigurationException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.datasource.init.ScriptUtils;

/** Creates EDA's tables or brings them up to date, and refuses a schema that this code can't use. */
public final class Schema {

    static final int VERSION = 1;

    private final Database database;

    public Schema(Database database) {
        this.database = database;
    }

    /** Needs no right to change the schema if it is current. */
    public void prepare(boolean mayChange) {
        int found = storedVersion();
        if (found < VERSION && mayChange) {
            migrate();
            found = storedVersion();
        }
        String table = database.names().apply("eda_schema");
        if (found > VERSION) {
            throw new EdaConfigurationException(
                    "EDA's tables (" + table + ") are at version " + found + ", and this release knows only version "
                            + VERSION + ".",
                    "Upgrade EDA in this application.");
        }
        if (found < VERSION) {
            throw new EdaConfigurationException(
                    "EDA's table " + table
                            + " is missing, unreadable or out of date, and eda.jdbc.initialize-schema doesn't allow creating it.",
                    "Run " + script(found + 1) + " from the eda-jdbc jar, or set eda.jdbc.initialize-schema=always.");
        }
    }

    private int storedVersion() {
        try {
            return Math.toIntExact(database.own().number("select max(version) from eda_schema"));
        } catch (BadSqlGrammarException missing) {
            return 0;
        }
    }

    /** PostgreSQL applies a script atomically under a lock; the others' scripts are safe to run twice at once. */
    private void migrate() {
        try {
            // H2 can fail two statements that create one table at the same moment, and has no lock to offer.
            synchronized (database.dialect() == Dialect.H2 ? Schema.class : this) {
                database.inTransaction(() -> {
                    if (database.dialect() == Dialect.POSTGRESQL) {
                        database.own().query("select pg_advisory_xact_lock(hashtext('eda'))", (row, n) -> n);
                    }
                    createSchemaIfMissing();
                    for (int version = versionUnderLock() + 1; version <= VERSION; version++) {
                        run(script(version));
                    }
                });
            }
        } catch (DataAccessException e) {
            throw new EdaConfigurationException(
                    "EDA couldn't create its tables: "
                            + e.getMostSpecificCause().getMessage(),
                    "Start once with a role that may create tables, or run " + script(VERSION)
                            + " from the eda-jdbc jar yourself.");
        }
    }

    /** On PostgreSQL, reading a missing table would abort the transaction. */
    private int versionUnderLock() {
        boolean absent = database.dialect() == Dialect.POSTGRESQL
                && database.own().number("select count(to_regclass('eda_schema'))") == 0;
        return absent ? 0 : storedVersion();
    }

    /** Looked up first, because "if not exists" needs the right to create it even when it does. */
    private void createSchemaIfMissing() {
        String schema = database.names().schema();
        String exists = "select count(*) from information_schema.schemata where lower(schema_name) = lower(?)";
        if (schema != null && database.own().number(exists, schema) == 0) {
            execute("create schema if not exists " + schema);
        }
    }

    private void run(String script) {
        try {
            execute(database.names()
                    .apply(new ClassPathResource(script, Schema.class.getClassLoader()).getContentAsString(UTF_8)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void execute(String sql) {
        database.onOwnConnection(connection -> {
            ScriptUtils.executeSqlScript(connection, new ByteArrayResource(sql.getBytes(UTF_8)));
            return true;
        });
    }

    private String script(int version) {
        return "dev/eda/jdbc/schema/" + database.dialect().name().toLowerCase(Locale.ROOT) + "/V" + version
                + "__eda.sql";
    }
}
