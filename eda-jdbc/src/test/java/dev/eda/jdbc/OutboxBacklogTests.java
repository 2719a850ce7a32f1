package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.jdbc.dialect.Dialects;
import dev.eda.store.OutboxStore;
import dev.eda.transport.Message;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Workers;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** The rows that pile up for a failing destination must cost the other destinations nothing. */
class OutboxBacklogTests {
    private static final String OUTBOX = "kafka:eda/app";
    private static final int BACKLOG = 20_000;
    private static final Pattern SCAN_COUNT = Pattern.compile("scanCount: (\\d+)");

    private final AtomicLong scannedByH2 = new AtomicLong();

    @ParameterizedTest
    @EnumSource
    void theRelayReadsNoneOfThem(Databases kind) throws SQLException {
        try (Connection connection = DriverManager.getConnection(kind.create())) {
            SingleConnectionDataSource session =
                    new SingleConnectionDataSource(kind == Databases.H2 ? explaining(connection) : connection, true);
            JdbcTemplate jdbc = new JdbcTemplate(session);
            Database database = new Database(session, new TableNames(null, "eda_"), Dialects::forProduct);
            new Schema(database, Schema.CORE).prepare(true);
            OutboxStore outbox = database.dialect().outbox(database, OUTBOX, new Workers(new EngineClock()));
            insert(jdbc, kind, "failing", BACKLOG);
            insert(jdbc, kind, "orders", 3);
            insert(jdbc, kind, "audit", 3);

            assertReadsLittle(database, outbox, () -> rowsRead(jdbc, kind));
            jdbc.execute(kind == Databases.MARIADB ? "analyze table eda_outbox" : "analyze");
            assertReadsLittle(database, outbox, () -> rowsRead(jdbc, kind));
        }
    }

    /** It takes many rounds, since PostgreSQL may change to a generic plan after the tenth. */
    private static void assertReadsLittle(Database database, OutboxStore outbox, LongSupplier rowsRead) {
        for (int round = 0; round < 12; round++) {
            database.inTransaction(() -> {
                long before = rowsRead.getAsLong();
                assertThat(outbox.destinations()).containsExactlyInAnyOrder("failing", "orders", "audit");
                assertThat(outbox.oldestOf("orders", 1_000).messages())
                        .extracting(Message::destination)
                        .containsExactly("orders", "orders", "orders");
                assertThat(outbox.oldestOf("audit", 1_000).ids()).hasSize(3).isSorted();
                assertThat(outbox.oldestOf("failing", 1).ids()).containsExactly(1L);
                assertThat(rowsRead.getAsLong() - before).as("rows read").isBetween(7L, 200L);
            });
        }
    }

    private static void insert(JdbcTemplate jdbc, Databases kind, String destination, int count) {
        String columns = "insert into eda_outbox (application, destination, created_at, event_type, event_id, body";
        String values = " select ?, ?, 0, 'type', 'id', ?";
        jdbc.update(
                switch (kind) {
                    case POSTGRESQL -> columns + ", spread)" + values + ", 0 from generate_series(1, " + count + ")";
                    case MARIADB ->
                        columns + ")" + values + " from json_table('[0" + ",0".repeat(count - 1)
                                + "]', '$[*]' columns (n for ordinality)) numbers";
                    case H2 -> columns + ")" + values + " from system_range(1, " + count + ")";
                },
                OUTBOX,
                destination,
                new byte[1]);
    }

    /** The rows and index entries that the session has read so far. */
    private long rowsRead(JdbcTemplate jdbc, Databases kind) {
        return switch (kind) {
            case POSTGRESQL ->
                jdbc.queryForObject(
                        "select sum(pg_stat_get_xact_tuples_returned(oid)) from pg_class where relname like 'eda_outbox%'",
                        Long.class);
            case MARIADB ->
                jdbc
                        .query(
                                "show session status where variable_name like 'Handler_read%' or variable_name = 'Handler_icp_attempts'",
                                (row, n) -> row.getLong(2))
                        .stream()
                        .reduce(0L, Long::sum);
            case H2 -> scannedByH2.get();
        };
    }

    /** H2 has no counter, so each query of the outbox is also run under {@code explain analyze}. */
    private Connection explaining(Connection connection) {
        return proxy(Connection.class, connection, call -> {
            Object result = call.proceed();
            return result instanceof PreparedStatement query
                            && call.getArguments()[0] instanceof String sql
                            && sql.matches("select .* from eda_outbox .*")
                    ? explaining(query, connection.prepareStatement("explain analyze " + sql))
                    : result;
        });
    }

    private PreparedStatement explaining(PreparedStatement query, PreparedStatement explanation) {
        return proxy(PreparedStatement.class, query, call -> {
            if (call.getMethod().getName().startsWith("set")) {
                call.getMethod().invoke(explanation, call.getArguments());
            } else if (call.getMethod().getName().equals("execute")) {
                try (explanation;
                        ResultSet plan = explanation.executeQuery()) {
                    plan.next();
                    SCAN_COUNT
                            .matcher(plan.getString(1))
                            .results()
                            .forEach(count -> scannedByH2.addAndGet(Long.parseLong(count.group(1))));
                }
            }
            return call.proceed();
        });
    }

    private static <T> T proxy(Class<T> type, T target, MethodInterceptor interceptor) {
        ProxyFactory factory = new ProxyFactory(type, interceptor);
        factory.setTarget(target);
        return type.cast(factory.getProxy());
    }
}
