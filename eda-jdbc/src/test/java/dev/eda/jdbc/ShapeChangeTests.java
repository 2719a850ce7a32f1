package dev.eda.jdbc;

import static dev.eda.jdbc.SchemaTests.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.annotation.JsonAlias;
import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EdaOperations;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.Upcaster;
import dev.eda.codec.EventClass;
import dev.eda.test.TestBus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

/** Event classes that change between two starts. */
@SuppressWarnings("SameNameButDifferent") // Each version has its own Placed.
class ShapeChangeTests {

    @RegisterExtension
    final Apps apps = new Apps();

    private final Queue<String> heard = new ConcurrentLinkedQueue<>();
    private String url = Databases.H2.create();

    @Component("billing")
    record First(Apps.Heard heard) {

        @EdaEvent(type = "placed")
        record Placed(String id, String customer) {}

        @EdaListener
        void on(Placed event) {
            heard.lines().add(event.customer());
        }
    }

    @Component("billing")
    record Renamed(Apps.Heard heard) {

        @EdaEvent(type = "placed")
        record Placed(String id, String buyer) {}

        @EdaListener
        void on(Placed event) {
            heard.lines().add(String.valueOf(event.buyer()));
        }
    }

    @Component("billing")
    record Aliased(Apps.Heard heard) {

        @EdaEvent(type = "placed")
        record Placed(String id, @JsonAlias("customer") String buyer) {}

        @EdaListener
        void on(Placed event) {
            heard.lines().add(event.buyer());
        }
    }

    @Component("billing")
    record Extended(Apps.Heard heard) {

        @EdaEvent(type = "placed")
        record Placed(String id, String customer, Integer points) {}

        @EdaListener
        void on(Placed event) {
            heard.lines().add(event.customer());
        }
    }

    @Component("billing")
    record Upcast(Apps.Heard heard) {

        @EdaEvent(type = "placed", version = 2)
        record Placed(String id, String buyer) {}

        @EdaListener
        void on(Placed event) {
            heard.lines().add(event.buyer());
        }

        @Bean
        static Upcaster toBuyer() {
            return Upcaster.of(
                    "placed", 1, payload -> Map.of("id", payload.get("id"), "buyer", payload.get("customer")));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRenamedFieldIsRefusedWhileEventsAreUnread(Databases database) {
        url = database.create();
        start(First.class).close();
        try (ConfigurableApplicationContext publisher = start(First.class, "eda.consumers.enabled=false")) {
            publish(publisher);
        }

        for (int attempt = 0; attempt < 2; attempt++) {
            assertRefused(
                    () -> start(Renamed.class),
                    "'placed'",
                    "'customer'",
                    "[buyer]",
                    "version = 2",
                    "Upcaster",
                    "@JsonAlias");
        }
        assertThat(heard).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(classes = {Aliased.class, Extended.class, Upcast.class})
    void aSafeChangeReadsThem(Class<?> next) {
        try (ConfigurableApplicationContext publisher = start(First.class, "eda.consumers.enabled=false")) {
            publish(publisher);
        }

        TestBus.of(start(next)).awaitIdle();

        assertThat(heard).containsExactly("Ada");
    }

    @Test
    void parkedAndDelayedEventsCountToo() {
        try (ConfigurableApplicationContext app = start(First.class)) {
            app.getBean(EdaOperations.class).pause("billing.on");
            publish(app);
        }
        assertRefused(() -> start(Renamed.class), "still waiting");

        try (ConfigurableApplicationContext app = start(First.class)) {
            app.getBean(EdaOperations.class).resume("billing.on");
            app.getBean(EventPublisher.class)
                    .publish(EventEnvelope.builder("events", "placed")
                            .payload(new First.Placed("2", "Bo"))
                            .deliverAt(Instant.now().plus(Duration.ofDays(1)))
                            .build());
            TestBus.of(app).settle();
        }
        assertThat(heard).containsExactly("Ada");
        assertRefused(() -> start(Renamed.class), "still waiting");
    }

    @Test
    void soDoesAnOldInstanceThatStillRuns() {
        start(First.class);

        assertRefused(() -> start(Renamed.class), "still running");
        assertRefused(() -> start(Aliased.class), "still running", "@JsonProperty(\"customer\")");
    }

    @Test
    void anAliasHasToStayWhileEventsNeedIt() {
        try (ConfigurableApplicationContext publisher = start(First.class, "eda.consumers.enabled=false")) {
            publish(publisher);
        }
        start(Aliased.class, "eda.consumers.enabled=false").close();
        assertRefused(() -> start(Renamed.class), "no longer answers to 'customer'", "still waiting");

        TestBus.of(start(Aliased.class)).awaitIdle();
        startOnceTheCursorIsStored(Renamed.class);

        assertThat(heard).containsExactly("Ada");
    }

    @Component("billing")
    record Retyped(Apps.Heard heard) {

        @EdaEvent(type = "ordered", aliases = "placed")
        record Placed(String id, String customer) {}

        @EdaListener
        void on(Placed event) {
            heard.lines().add(event.customer());
        }
    }

    @Component("billing")
    record RetypedForGood(Apps.Heard heard) {

        @EdaEvent(type = "ordered")
        record Placed(String id, String customer) {}

        @EdaListener
        void on(Placed event) {
            heard.lines().add(event.customer());
        }
    }

    @Test
    void soHasAFormerType() {
        try (ConfigurableApplicationContext publisher = start(First.class, "eda.consumers.enabled=false")) {
            publish(publisher);
        }
        start(Retyped.class, "eda.consumers.enabled=false").close();
        assertRefused(() -> start(RetypedForGood.class), "the type 'placed'", "still waiting");

        TestBus.of(start(Retyped.class)).awaitIdle();
        startOnceTheCursorIsStored(RetypedForGood.class);

        assertThat(heard).containsExactly("Ada");
    }

    @Test
    void aRenameIsFreeOnceAllIsHandledAndAResetStillMisreadsNothing() {
        try (ConfigurableApplicationContext app = start(First.class)) {
            publish(app);
        }
        start(Renamed.class).close();

        ConfigurableApplicationContext app = start(Renamed.class);
        app.getBean(EventPublisher.class).publish(new Renamed.Placed("2", "Bo"));
        TestBus.of(app).awaitIdle();
        app.getBean(EdaOperations.class)
                .reset("app", Instant.EPOCH)
                .completion()
                .join();

        assertOnlyDeadLetterNames(app, "'customer'");
        TestBus.of(app).settle();
        assertThat(heard).containsExactly("Ada", "Bo", "Bo");
    }

    @EdaEvent(type = "sent", version = 2)
    static class Sent {
        public String id;
    }

    static class SentByAir extends Sent {
        public String airline;
    }

    @Component("billing")
    record Parcels(Apps.Heard heard) {

        @EdaListener
        void on(Sent event) {
            heard.lines().add(event.getClass().getSimpleName());
        }
    }

    @Test
    void aSubclassMayNotLoseItsNameWhileItsEventsWait() {
        sendAsBefore("SentByAir", "SentByPlane", Sent.class.getName() + "ByPlane", "airline");

        assertRefused(() -> start(Parcels.class), "SentByPlane", "read as its superclass", "still waiting");
    }

    @Test
    void norMayItsFields() {
        sendAsBefore("airline", "carrier", SentByAir.class.getName(), "carrier");

        assertRefused(() -> start(Parcels.class), "SentByAir", "'carrier'", "still waiting");
    }

    @Test
    void theEventsOfOtherClassesDoNotStandInASubclassesWay() {
        sendAsBefore("SentByAir", "SentByPlane", Sent.class.getName(), "airline");

        TestBus.of(start(Parcels.class)).awaitIdle();

        assertThat(heard).containsExactly("Sent");
    }

    @Component("billing")
    record AirParcels(Apps.Heard heard) {

        @EdaListener
        void on(SentByAir event) {
            heard.lines().add(event.airline);
        }
    }

    @Test
    void aListenerThatTakesOnlyTheSubclassIsProtectedToo() {
        sendAsBefore("airline", "carrier", SentByAir.class.getName(), "carrier");

        assertRefused(() -> start(AirParcels.class), "SentByAir", "'carrier'", "still waiting");
    }

    @Test
    void aNewVersionDoesNotExcuseALostSubclass() {
        try (ConfigurableApplicationContext app = start(Parcels.class, "eda.consumers.enabled=false")) {
            send(app, 1, Sent.class.getName() + "ByPlane", "airline");
        }
        editRecord("SentByAir", "SentByPlane");
        editRecord("\"version\" : 2", "\"version\" : 1");

        assertRefused(() -> start(Parcels.class), "SentByPlane", "still waiting");
    }

    @Test
    void aSubclassMayGoBesideARunningInstanceButNotBeRenamed() {
        start(Parcels.class);

        editRecord("\"subclasses\" : {", "\"subclasses\" : {\"SentByShip\" : {\"shape\" : {}},");
        start(Parcels.class);

        editRecord("SentByAir", "SentByPlane");
        assertRefused(() -> start(Parcels.class), "SentByPlane", "still running");
    }

    @Test
    void anEventFromBeforeASubclassesFieldWasRenamedBecomesADeadLetter() {
        start(Parcels.class).close();
        editRecord("airline", "carrier");
        start(Parcels.class).close();

        ConfigurableApplicationContext app = start(Parcels.class);
        send(app, 2, SentByAir.class.getName(), "carrier");

        assertOnlyDeadLetterNames(app, "'carrier'");
        assertThat(heard).isEmpty();
    }

    /** Leaves the record and an event as a version would have in which one name was different. */
    private void sendAsBefore(String present, String former, String className, String field) {
        try (ConfigurableApplicationContext app = start(Parcels.class, "eda.consumers.enabled=false")) {
            send(app, 2, className, field);
        }
        editRecord(present, former);
    }

    private static void send(ConfigurableApplicationContext app, int version, String className, String field) {
        app.getBean(EventPublisher.class)
                .publish(EventEnvelope.builder("events", "sent")
                        .version(version)
                        .payload(Map.of("id", "1", field, "KLM"))
                        .header(EventClass.CLASS_HEADER, className)
                        .build());
    }

    private void editRecord(String present, String former) {
        JdbcTemplate jdbc = Apps.jdbc(url);
        String shapes = new String(jdbc.queryForObject("select shapes from eda_shape", byte[].class), UTF_8);
        assertThat(shapes).contains(present);
        jdbc.update("update eda_shape set shapes = ?", (Object)
                shapes.replace(present, former).getBytes(UTF_8));
    }

    private static void assertOnlyDeadLetterNames(ConfigurableApplicationContext app, String field) {
        await().untilAsserted(() -> assertThat(app.getBean(DeadLetters.class).find(DeadLetterFilter.all()))
                .extracting(DeadLetterEntry::exceptionMessage)
                .singleElement()
                .asString()
                .contains(field));
    }

    private void startOnceTheCursorIsStored(Class<?> version) {
        await().until(() ->
                Apps.count(Apps.jdbc(url), "eda_cursor c join eda_log l on l.part = c.part and l.pos > c.pos") == 0);
        start(version);
    }

    private ConfigurableApplicationContext start(Class<?> version, String... properties) {
        return apps.start(url, heard, List.of(version), properties);
    }

    private static void publish(ConfigurableApplicationContext app) {
        app.getBean(EventPublisher.class).publish(new First.Placed("1", "Ada"));
        TestBus.of(app).settle();
    }
}
