package dev.eda.cqrs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.DataSubject;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EdaOperations;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.PersonalData;
import dev.eda.actuator.endpoint.EdaRequest;
import dev.eda.cqrs.customers.Customers;
import dev.eda.cqrs.endpoint.CqrsResource;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.data.domain.Range;
import org.springframework.data.redis.connection.DataType;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import tools.jackson.databind.json.JsonMapper;

class PersonalDataTests {

    private static final String KEY = "eda.master-key=" + Base64.getEncoder().encodeToString(new byte[32]);
    private static final String EMAIL = "ann@example.org";

    @RegisterExtension
    final Site site = new Site();

    private final Customers.Seen seen = new Customers.Seen(new ConcurrentLinkedQueue<>());

    private Site.App start() {
        return site.start("shop", Customers.class.getPackage(), Customers.Mailer.class, seen, KEY, "eda.retries=0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mariadb", "redis"})
    void noTableAndNoBrokerHasTheValueAndEverythingStillRunsOnceItIsForgotten(String kind) {
        site.on(kind);
        Site.App app = start();
        app.run(new Customers.Register("customer-7", EMAIL));
        app.run(new Customers.Register("customer-8", "bob@example.org"));
        app.run(new Customers.Greet("customer-7"));
        EventPublisher events = app.bean(EventPublisher.class);
        events.publish(new Customers.Invoiced("invoice-1", "customer-7", EMAIL));
        events.publish(EventEnvelope.builder("invoices", "invoice.due")
                .payload(new Customers.Invoiced("invoice-2", "customer-7", EMAIL))
                .deliverAt(Instant.now().plus(Duration.ofDays(1)))
                .build());
        Site.soon().untilAsserted(() -> {
            assertThat(seen.lines()).containsExactly("customer-7 ann@example.org ANN@EXAMPLE.ORG To: ann@example.org");
            assertThat(app.bean(DeadLetters.class).count(DeadLetterFilter.all()))
                    .isOne();
        });
        assertThat(app.bean(EventStore.class).snapshot("customer/customer-7")).isPresent();
        assertThat(shown(app, "state", Map.of("type", "customer", "id", "customer-7")))
                .contains("holds personal data");
        assertThat(shown(app, "stream", Map.of("type", "customer", "id", "customer-7"))
                        + shown(app, "sagas", Map.of("type", "onboarding")))
                .contains("(personal data)")
                .doesNotContain("@encrypted")
                .doesNotContainIgnoringCase(EMAIL);

        app.bean(EdaOperations.class).forget("customer-7");

        assertThat(tablesOf(app.jdbc()))
                .contains("customer-7", "No mailbox ***", "invoice-2")
                .doesNotContainIgnoringCase(EMAIL);
        if (kind.equals("redis")) {
            assertThat(streamsOf(app)).contains("customer-7", "invoice-1").doesNotContainIgnoringCase(EMAIL);
        }
        assertThat(app.bean(EventStore.class)
                        .read("customer/customer-7", 0)
                        .map(stored -> stored.event()
                                .payloadAs(Customers.Greeted.class)
                                .email()))
                .containsExactly(null, null);
        seen.lines().clear();
        app.run(new Customers.Greet("customer-7"));
        app.run(new Customers.Greet("customer-8"));
        Site.soon()
                .untilAsserted(() -> assertThat(seen.lines())
                        .containsExactlyInAnyOrder(
                                "customer-7 null null null",
                                "customer-8 bob@example.org BOB@EXAMPLE.ORG To: bob@example.org"));
    }

    @Test
    void valuesPassBetweenApplicationsEncryptedAndASnapshotIsReadBack() {
        site.on("h2");
        Site.App first = start();
        first.run(new Customers.Register("customer-7", EMAIL));
        first.context().close();
        start();
        Site.App caller = site.start("caller", KEY);

        assertThat(caller.run(new Customers.Greet("customer-7"))
                        .get(0)
                        .event()
                        .payloadAs(Customers.Greeted.class)
                        .email())
                .isEqualTo(EMAIL);
        Customers.Echo query = new Customers.Echo("customer-7", EMAIL);
        assertThat(caller.bean(QueryGateway.class).query(query, Customers.Echo.class))
                .contains(query);
        assertThatThrownBy(() -> caller.run(new Customers.Register("banned", EMAIL)))
                .hasMessage("Not ***");
        assertThat(tablesOf(caller.jdbc())).contains("Not ***").doesNotContainIgnoringCase(EMAIL);
    }

    @Test
    void aBrokerWithoutADatabaseIsRefused() {
        site.on("redis");

        assertThatThrownBy(() -> site.start(
                        "shop",
                        Customers.Mailer.class,
                        KEY,
                        "spring.autoconfigure.exclude=" + DataSourceAutoConfiguration.class.getName()))
                .rootCause()
                .hasMessageContaining("The keys for personal data need a database");
    }

    record Before() {
        record Address(String street, String city) {}

        @EdaEvent(type = "moved")
        record Moved(
                @DataSubject String id,
                @PersonalData @Nullable Address to) {}

        @EdaListener(id = "moves")
        void on(Moved event) {}
    }

    record After() {
        record Place(String road, String city) {}

        @EdaEvent(type = "moved")
        record Relocated(
                @DataSubject String id,
                @PersonalData @Nullable Place to) {}

        @EdaListener(id = "moves")
        void on(Relocated event) {}
    }

    @Test
    void aRenameInsideAnEncryptedValueIsRefusedWhileSuchEventsWait() {
        site.on("h2");
        Site.App app = site.start("shop", Before.class, KEY);
        app.bean(EdaOperations.class).pause("moves");
        app.bean(EventPublisher.class).publish(new Before.Moved("7", new Before.Address("Elm Street", "Leeds")));
        app.context().close();

        assertThatThrownBy(() -> site.start("shop", After.class, KEY))
                .rootCause()
                .hasMessageContainingAll("street", "still waiting");
    }

    private static String shown(Site.App app, String path, Map<String, String> parameters) {
        return JsonMapper.shared()
                .writeValueAsString(
                        app.bean(CqrsResource.class).read(new EdaRequest(List.of(path), parameters, true, "test")));
    }

    private static String tablesOf(JdbcTemplate jdbc) {
        List<String> tables = jdbc.execute((ConnectionCallback<List<String>>) connection -> {
            List<String> names = new ArrayList<>();
            try (ResultSet found = connection
                    .getMetaData()
                    .getTables(connection.getCatalog(), connection.getSchema(), "%", new String[] {"TABLE", "BASE TABLE"
                    })) {
                while (found.next()) {
                    names.add(found.getString("TABLE_NAME"));
                }
            }
            return names;
        });
        StringBuilder all = new StringBuilder();
        for (String table : tables) {
            jdbc.query("select * from " + table, (RowCallbackHandler) row -> {
                for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
                    all.append(textOf(row.getObject(column))).append('\n');
                }
            });
        }
        return all.toString();
    }

    private static String textOf(@Nullable Object value) throws SQLException {
        if (value instanceof java.sql.Array array) {
            StringBuilder elements = new StringBuilder();
            for (Object element : (Object[]) array.getArray()) {
                elements.append(textOf(element));
            }
            return elements.toString();
        }
        if (value instanceof java.sql.Blob blob) {
            return textOf(blob.getBytes(1, (int) blob.length()));
        }
        return value instanceof byte[] bytes ? new String(bytes, ISO_8859_1) : String.valueOf(value);
    }

    private static String streamsOf(Site.App app) {
        StringRedisTemplate redis = new StringRedisTemplate(app.bean(RedisConnectionFactory.class));
        return redis.keys("*").stream()
                .filter(key -> redis.type(key) == DataType.STREAM)
                .map(key -> key + redis.opsForStream().range(key, Range.unbounded()))
                .collect(Collectors.joining("\n"));
    }
}
