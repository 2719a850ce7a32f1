package dev.eda.cqrs.autoconfigure;

import dev.eda.EdaConfigurationException;
import dev.eda.cqrs.store.Backend;
import dev.eda.engine.Engine;
import dev.eda.jdbc.CallerConnections;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.Schema;
import dev.eda.jdbc.autoconfigure.EdaDatabases;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.transaction.PlatformTransactionManager;

/** Chooses where events and sagas are stored. */
record Backends(Engine engine, @Nullable EdaDatabases databases, ObjectProvider<PlatformTransactionManager> managers) {

    private static final Schema.Tables TABLES =
            new Schema.Tables("eda-cqrs", "eda_cqrs_schema", "dev/eda/cqrs/schema/%s/V%d__eda_cqrs.sql", 1);

    Backend open() {
        if (databases == null) {
            if (!engine.providers().all().isEmpty()) {
                throw new EdaConfigurationException(
                        "Command handlers, projectors and sagas need a database, or a restart would lose their state while the broker keeps their events.",
                        "Add a DataSource. An application that only sends commands or answers queries needs none.");
            }
            LogFactory.getLog(Backends.class)
                    .warn(
                            "There is no DataSource, so the event store and the sagas are in memory, and are lost when the process ends");
            return Backend.inMemory();
        }
        Database database = databases.own();
        databases.prepare(database, TABLES);
        PlatformTransactionManager manager = Stream.concat(
                        Stream.ofNullable(managers.getIfUnique()), managers.orderedStream())
                .filter(new CallerConnections(database)::isCoveredBy)
                .findFirst()
                .orElseThrow(() -> new EdaConfigurationException(
                        "No transaction manager covers EDA's DataSource, so events couldn't be stored and published together.",
                        "Declare one as a bean."));
        return Backend.in(
                database,
                engine.settings().namespace(),
                manager,
                engine.pipeline()::transactionHasEnded,
                engine.workers());
    }
}
