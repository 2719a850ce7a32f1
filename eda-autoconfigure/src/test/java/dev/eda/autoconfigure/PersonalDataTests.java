package dev.eda.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.eda.DataSubject;
import dev.eda.DeadLetterEntry;
import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EdaOperations;
import dev.eda.EventEnvelope;
import dev.eda.EventKey;
import dev.eda.EventPublisher;
import dev.eda.EventSerializationException;
import dev.eda.EventSerializer;
import dev.eda.KeyUnavailableException;
import dev.eda.PersonalData;
import dev.eda.PublishInterceptor;
import dev.eda.TenantContext;
import dev.eda.Upcaster;
import dev.eda.privacy.EncryptedValue;
import dev.eda.spi.Tenants;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class PersonalDataTests extends BusTestSupport {

    private static final String EMAIL = "ann@example.org";

    @EdaEvent(type = "joined")
    record Joined(
            @EventKey @DataSubject String id,
            @PersonalData @Nullable String email) {}

    record Address(String street, @PersonalData @Nullable String phone) {}

    record Guest(
            @DataSubject long id, @PersonalData @Nullable String name) {}

    @EdaEvent(type = "booked")
    record Booked(
            List<Address> stops,
            @DataSubject String host,

            @PersonalData @JsonProperty("home_address") @Nullable
            Address home,

            @PersonalData @JsonFormat(pattern = "dd.MM.yyyy") @Nullable
            LocalDate born,

            @PersonalData Optional<String> nickname,
            @PersonalData List<String> allergies,
            @PersonalData Map<String, BigDecimal> limits,
            @PersonalData int age,
            @PersonalData boolean smoker,
            @PersonalData char initial,
            Map<String, Guest> guests) {}

    @EdaEvent(type = "edited")
    static class Edited {
        @DataSubject
        private String id = "7";

        private @Nullable String email = EMAIL;

        public String getId() {
            return id;
        }

        @PersonalData
        public @Nullable String getEmail() {
            return email;
        }
    }

    static class Envelopes extends Recording {
        @EdaListener("*")
        void on(EventEnvelope event) {
            saw(event);
        }
    }

    static class Typed extends Recording {
        @EdaListener
        void on(Joined event) {
            saw(event);
        }
    }

    private EventPublisher startWithKey(Class<?>... beans) {
        set("eda.master-key=" + Base64.getEncoder().encodeToString(new byte[32]));
        return start(beans);
    }

    private boolean forget(String subject) {
        return context.getBean(EdaOperations.class).forget(subject);
    }

    private EventEnvelope envelope(int index) {
        return (EventEnvelope) seen.all.get(index);
    }

    private String stored(EventEnvelope event) {
        return new String(context.getBean(EventSerializer.class).serialize(event), UTF_8);
    }

    @Test
    void everyKindOfComponentComesBackAndIsEmptyOnceItsOwnSubjectIsForgotten() {
        Map<String, Guest> guests = Map.of("first", new Guest(8, "Bob Guest"));
        Booked booked = new Booked(
                List.of(new Address("depot", "555 0100")),
                "7",
                new Address("Elm Street", "555 0199"),
                LocalDate.of(1980, 2, 29),
                Optional.of("Än \"nie\""),
                List.of("pea nuts"),
                Map.of("day limit", new BigDecimal("1.10")),
                46,
                true,
                'A',
                guests);
        startWithKey(Envelopes.class).publish(booked);

        assertThat(stored(envelope(0)))
                .contains("depot")
                .doesNotContain("555 01", "Elm S", "02.1980", "pea n", "day l", "Bob G");
        assertThat(envelope(0).payloadAs(Booked.class)).isEqualTo(booked);
        assertThat(forget(" 7 ")).isTrue();
        assertThat(envelope(0).payloadAs(Booked.class))
                .isEqualTo(new Booked(
                        List.of(new Address("depot", null)),
                        "7",
                        null,
                        null,
                        Optional.empty(),
                        List.of(),
                        Map.of(),
                        0,
                        false,
                        '\0',
                        guests));
        assertThat(forget("8")).isTrue();
        assertThat(envelope(0).payloadAs(Booked.class).guests()).containsValue(new Guest(8, null));
        assertThat(forget("8")).isFalse();
    }

    @Test
    void noWayOfPublishingLeavesAValueInTheClear() {
        EventPublisher events = startWithKey(Envelopes.class);
        Joined joined = new Joined("7", EMAIL);
        EventEnvelope built =
                EventEnvelope.builder("events", "joined").payload(joined).build();

        // From the second time on, an immutable record would travel as itself.
        events.publishAll(List.of(joined, joined, joined, new Edited(), built));
        events.publish("events", "wrapped", Map.of("inner", joined));
        events.publish("events", "copied", envelope(0).payload());

        assertThat(seen.all)
                .hasSize(7)
                .allSatisfy(event -> assertThat(stored((EventEnvelope) event)).doesNotContain(EMAIL));
        assertThat(stored(built)).doesNotContain(EMAIL);
        assertThat(envelope(5).payloadAs("inner.email", String.class)).isEqualTo(EMAIL);
        assertThat(envelope(6).payloadAs(Map.class).get("email")).isEqualTo(EMAIL);
        assertThat(new String(EncryptedValue.withoutAny(envelope(0).rawPayload().toJson()), UTF_8))
                .isEqualTo("{\"id\":\"7\",\"email\":null}");
    }

    @Test
    void textThatLooksEncryptedStaysTextAndAChangedValueIsRefused() {
        EventPublisher events = startWithKey(Envelopes.class);
        events.publish(new Joined("7", EMAIL));
        String json = new String(envelope(0).rawPayload().toJson(), UTF_8);
        events.publish("events", "note", Map.of("text", json));
        assertThat(envelope(1).payloadAs("text", String.class)).isEqualTo(json);

        EventEnvelope changed = context.getBean(EventSerializer.class)
                .deserialize(stored(envelope(0)).replace("1.null.", "1.list.").getBytes(UTF_8));
        assertThatThrownBy(() -> changed.payloadAs(Joined.class))
                .isInstanceOf(EventSerializationException.class)
                .hasMessageContaining("changed");
    }

    @Test
    void aSubjectThatComesBackGetsANewKeyAndEachTenantHasItsOwn() {
        EventPublisher events = startWithKey(Envelopes.class);
        events.publish(new Joined("7", EMAIL));
        events.publish(EventEnvelope.builder("events", "joined")
                .tenant("acme")
                .payload(new Joined("7", EMAIL))
                .build());
        forget("7");
        events.publish(new Joined("7", "new@example.org"));

        assertThat(seen.all)
                .extracting(
                        event -> ((EventEnvelope) event).payloadAs(Joined.class).email())
                .containsExactly(null, EMAIL, "new@example.org");
    }

    static class ThreadTenants implements TenantContext {

        private static final ThreadLocal<@Nullable String> TENANT = new ThreadLocal<>();

        @Override
        public @Nullable String current() {
            return TENANT.get();
        }

        @Override
        public AutoCloseable enter(String tenant) {
            TENANT.set(tenant);
            return TENANT::remove;
        }
    }

    @Test
    void forgettingAppliesToTheCurrentTenant() {
        EventPublisher events = startWithKey(Envelopes.class, ThreadTenants.class);
        Tenants tenants = context.getBean(Tenants.class);
        for (String tenant : List.of("acme", "globex")) {
            tenants.within(tenant, () -> {
                events.publish(new Joined("7", EMAIL));
                return true;
            });
        }
        eventually(() -> assertThat(seen.all).hasSize(2));

        assertThat(forget("7")).isFalse();
        assertThat(tenants.within("acme", () -> forget("7"))).isTrue();

        assertThat(seen.all)
                .extracting(event -> ((EventEnvelope) event).tenant() + " "
                        + ((EventEnvelope) event).payloadAs(Joined.class).email())
                .containsExactlyInAnyOrder("acme null", "globex " + EMAIL);
    }

    static class ToAcme implements PublishInterceptor {
        @Override
        public EventEnvelope intercept(EventEnvelope event) {
            return event.toBuilder().tenant("acme").build();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "globex"})
    void theTenantThatAnInterceptorChoosesIsTheOnlyOneThatCanForget(String publisher) {
        EventPublisher events = startWithKey(Envelopes.class, ThreadTenants.class, ToAcme.class);
        Tenants tenants = context.getBean(Tenants.class);
        try (Tenants.Scope entered = tenants.enter(publisher.isEmpty() ? null : publisher)) {
            events.publish(new Joined("7", EMAIL));
            forget("7");
        }

        assertThat(envelope(0).payloadAs(Joined.class).email()).isEqualTo(EMAIL);
        assertThat(tenants.within("acme", () -> forget("7"))).isTrue();
        assertThat(envelope(0).payloadAs(Joined.class).email()).isNull();
    }

    record Household(@DataSubject String id, @PersonalData List<Guest> members) {}

    @Test
    void aCopyThatIsPublishedForAnotherTenantIsForgottenByEither() {
        EventPublisher events = startWithKey(Envelopes.class, ThreadTenants.class);
        Tenants tenants = context.getBean(Tenants.class);
        events.publish(EventEnvelope.builder("events", "moved")
                .tenant("globex")
                .payload(new Household("7", List.of(new Guest(8, "Bob"))))
                .build());
        events.publish(envelope(0).toBuilder().tenant("acme").build());
        try (Tenants.Scope entered = tenants.enter("initech")) {
            events.publish("events", "copied", envelope(0).payload());
        }
        Supplier<List<List<Guest>>> members = () -> seen.all.stream()
                .map(event -> ((EventEnvelope) event).payloadAs(Household.class).members())
                .toList();
        List<Guest> bob = List.of(new Guest(8, "Bob"));

        tenants.within("acme", () -> forget("8"));
        assertThat(members.get()).containsExactly(bob, List.of(new Guest(8, null)), bob);
        tenants.within("initech", () -> forget("7"));
        assertThat(members.get()).containsExactly(bob, List.of(new Guest(8, null)), List.of());
        tenants.within("globex", () -> forget("7"));
        events.publish(envelope(0).toBuilder().tenant("late").build());
        assertThat(members.get()).hasSize(4).allMatch(List::isEmpty);
    }

    record Copying(EventPublisher events, EdaOperations operations) {
        @EdaListener
        void on(Joined event) {
            CompletableFuture.runAsync(() -> operations.forget(event.id()), task -> new Thread(task).start())
                    .join();
            events.publish("events", "copy", event);
        }
    }

    @Test
    void aListenerThatIsRunningDoesNotBringTheValueBackUnderANewKey() {
        startWithKey(Envelopes.class, Copying.class).publish(new Joined("7", EMAIL));

        eventually(() -> assertThat(seen.all).hasSize(2));
        assertThat(envelope(1).payloadAs(Joined.class).email()).isNull();
    }

    @EdaEvent(type = "joined", version = 2)
    record Renamed(
            @DataSubject String id, @PersonalData @Nullable String mail) {}

    static class Renaming implements Upcaster {
        @Override
        public String eventType() {
            return "joined";
        }

        @Override
        public int fromVersion() {
            return 1;
        }

        @Override
        public Map<String, Object> upcast(Map<String, Object> payload) {
            payload.put("mail", payload.remove("email"));
            return payload;
        }
    }

    static class Filtering extends Recording {
        @EdaListener(condition = "#event.mail.endsWith('.org')")
        void typed(Renamed event) {
            saw(event);
        }
    }

    static class FilteringAMap {
        @EdaListener(value = "joined", condition = "payload.mail == 'ann@example.org'")
        void on() {}
    }

    @Test
    void anUpcasterMovesAValueAndAConditionReadsItOnlyFromAClass() {
        startWithKey(Renaming.class, Filtering.class, FilteringAMap.class).publish(new Joined("7", EMAIL));

        awaitSeen(new Renamed("7", EMAIL));
        assertThat(deadLetters())
                .singleElement()
                .satisfies(dead -> assertThat(dead.exceptionMessage()).contains("#event.mail"));
    }

    static class Failing {
        @EdaListener
        void on(Joined event) {
            IllegalStateException failure =
                    new IllegalStateException("Bounced: " + event, new IOException("550 <ANN@example.org>"));
            failure.addSuppressed(new IllegalArgumentException(event.email()));
            throw failure;
        }
    }

    @Test
    void neitherTheLogNorADeadLetterQuotesAValue(CapturedOutput output) {
        set("eda.retries=1", "eda.retry-delay=1ms");
        startWithKey(Failing.class).publish(new Joined("7", EMAIL));

        eventually(() -> assertThat(output).contains("gave up"));
        DeadLetterEntry dead = deadLetters().get(0);
        assertThat(dead.exceptionClass()).isEqualTo(IllegalStateException.class.getName());
        assertThat(dead.exceptionMessage()).isEqualTo("Bounced: Joined[id=7, email=***]");
        assertThat(dead.stackTrace()).contains("Caused by: java.io.IOException: 550 <***>", "Failing.on");
        assertThat(dead.stackTrace() + dead.envelope().toMap() + output).doesNotContainIgnoringCase(EMAIL);
    }

    @Test
    void anAnnotatedClassWithoutAMasterKeyStopsTheStart() {
        assertThatThrownBy(() -> start(Typed.class)).rootCause().hasMessageContainingAll("Joined", "eda.master-key");
    }

    @Test
    void oneThatTheStartCouldNotFindIsRefusedWhenItIsPublished() {
        EventPublisher events = start(Envelopes.class);

        assertThatThrownBy(() -> events.publish(new Joined("7", EMAIL))).hasMessageContaining("eda.master-key");
        assertThatThrownBy(() -> events.publish("events", "t", Map.of("a", new Joined("7", EMAIL))))
                .hasMessageContaining("eda.master-key");
        assertThatThrownBy(() -> forget("7")).isInstanceOf(IllegalStateException.class);
        assertThat(seen.all).isEmpty();
    }

    record AsKey(
            @DataSubject String id, @EventKey @PersonalData String email) {}

    record AsSubject(@DataSubject @PersonalData String email) {}

    record AsMapKey(Map<Guest, String> rooms) {}

    record AsOneValue(@DataSubject String id, @PersonalData String email) {
        @JsonValue
        String text() {
            return id + email;
        }
    }

    record Strict(
            @DataSubject @Nullable String id, @PersonalData String email) {
        Strict {
            requireNonNull(email);
        }
    }

    @Test
    void whatCouldNotBeEncryptedOrForgottenIsRefused() {
        EventPublisher events = startWithKey(Envelopes.class);

        Map.of(
                        new AsKey("7", EMAIL),
                        "AsKey.email is a key or a subject",
                        new AsSubject(EMAIL),
                        "AsSubject.email is a key or a subject",
                        new AsMapKey(Map.of()),
                        "AsMapKey.rooms is a key or a subject",
                        new Address("a", EMAIL),
                        "nothing says whose",
                        Map.of("a", new Address("a", EMAIL)),
                        "@DataSubject",
                        new AsOneValue("7", EMAIL),
                        "property by property",
                        Map.of("a", new AsOneValue("7", EMAIL)),
                        "property by property",
                        new Strict(null, EMAIL),
                        "Strict.id is null",
                        new Strict("7", EMAIL),
                        "once its subject is forgotten")
                .forEach((payload, reason) -> assertThatThrownBy(() -> events.publish("events", "t", payload))
                        .hasMessageContaining(reason)
                        .hasMessageNotContaining(EMAIL));
        assertThat(seen.all).isEmpty();
    }

    record Elsewhere(String host, @Nullable Address home) {}

    @Test
    void anApplicationWithoutTheKeyReadsTheRestAndNeverTakesAValueForForgotten() {
        start();
        String json =
                "{'eventId':'1','timestamp':'2027-01-01T00:00:00Z','eventType':'t','destination':'d','payload':{'id':'7','total':1,'host':'7','home':{'@encrypted':'1.null."
                        + "k".repeat(22) + ".AAAA'}}}";
        EventEnvelope event = context.getBean(EventSerializer.class)
                .deserialize(json.replace('\'', '"').getBytes(UTF_8));

        assertThat(event.payloadAs(Placed.class)).isEqualTo(new Placed("7", 1));
        assertThatThrownBy(() -> event.payloadAs(Elsewhere.class))
                .isInstanceOf(KeyUnavailableException.class)
                .hasMessageContaining("eda.master-key");
    }
}
