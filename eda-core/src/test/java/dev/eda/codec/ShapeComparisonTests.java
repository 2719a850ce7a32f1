package dev.eda.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.eda.EventEnvelope;
import dev.eda.codec.ShapeChange.Kind;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class ShapeComparisonTests {

    private static final Payloads PAYLOADS = new Payloads(JsonMapper.shared());

    enum Status {
        OPEN,
        SHUT
    }

    record Line(String sku) {}

    sealed interface Payment {}

    record Card(String number) implements Payment {}

    record Order(String id, int count, Status status, List<Line> lines, Payment payment) {}

    private static final Order STORED = new Order("o1", 2, Status.SHUT, List.of(new Line("s")), new Card("1"));

    record Added(String id, int count, Status status, List<Line> lines, Payment payment, Long points) {}

    record Removed(String id) {}

    record Widened(Optional<String> id, BigDecimal count, String status, Set<Line> lines) {}

    record SameOnTheWire(
            @JsonProperty("id") String orderId,
            @JsonAlias("count") long quantity) {}

    enum AliasedStatus {
        OPEN,
        @JsonAlias("SHUT")
        CLOSED,
        LOST
    }

    sealed interface NamedPayment {}

    @JsonTypeName("Card")
    record CreditCard(String number) implements NamedPayment {}

    record KeptNames(AliasedStatus status, NamedPayment payment) {}

    @ParameterizedTest
    @ValueSource(
            classes = {Order.class, Added.class, Removed.class, Widened.class, SameOnTheWire.class, KeptNames.class})
    void aSafeChangeIsFreeAndReallyReads(Class<?> next) {
        assertThat(changesTo(next)).extracting(ShapeChange::kind).isSubsetOf(Kind.ALIASED_RENAME);
        assertThat(PAYLOADS.capture(STORED).as(next)).isInstanceOf(next);
    }

    record Renamed(String orderId, int count, Status status, List<Line> lines, Payment payment) {}

    record Item(String code) {}

    record RenamedInside(List<Item> lines) {}

    record Required(String id, int count, Status status, List<Line> lines, Payment payment, long points) {}

    record Narrowed(short count) {}

    record Reshaped(Map<String, Line> lines) {}

    enum FewerStatuses {
        OPEN
    }

    record ConstantRemoved(FewerStatuses status) {}

    sealed interface OtherPayment {}

    record DebitCard(String number) implements OtherPayment {}

    record MemberRenamed(OtherPayment payment) {}

    static Stream<Arguments> unsafeChanges() {
        return Stream.of(
                arguments(Renamed.class, "'id' is gone and [orderId] is new"),
                arguments(RenamedInside.class, "'lines[].sku' is gone"),
                arguments(Required.class, "'points' is new"),
                arguments(Narrowed.class, "'count' has changed its type from Integer to Short"),
                arguments(Reshaped.class, "'lines' has changed its type from list to map"),
                arguments(ConstantRemoved.class, "'status' can no longer hold SHUT"),
                arguments(MemberRenamed.class, "'payment' can no longer hold Card"));
    }

    @ParameterizedTest
    @MethodSource("unsafeChanges")
    void anUnsafeChangeNamesItsFieldAndKnowsItsEvents(Class<?> next, String problem) {
        Map<String, Object> stored = EventEnvelope.builder("d", "t")
                .payload(PAYLOADS.capture(STORED))
                .build()
                .payload();

        assertThat(changesTo(next)).singleElement().satisfies(change -> {
            assertThat(change.problem()).contains(problem);
            assertThat(change.affects())
                    .accepts(stored)
                    .rejects(Map.of("orderId", "o1", "points", 1, "status", "OPEN"));
        });
    }

    record Email(String email) {}

    record Mail(@JsonAlias("email") String mail) {}

    record ReadsBoth(@JsonAlias("mail") String email) {}

    record PlainMail(String mail) {}

    record Address(@JsonAlias("mail") String address) {}

    record Aliases(AliasedStatus status) {}

    enum UnaliasedStatus {
        OPEN,
        CLOSED,
        LOST
    }

    record NoAliases(UnaliasedStatus status) {}

    @Test
    void anAliasStillMattersAfterTheDeployThatBroughtIt() {
        assertThat(kinds(Email.class, Mail.class)).containsExactly(Kind.ALIASED_RENAME);
        assertThat(kinds(Email.class, ReadsBoth.class)).isEmpty();
        assertThat(kinds(ReadsBoth.class, Mail.class)).isEmpty();
        assertThat(kinds(Mail.class, Mail.class)).isEmpty();
        assertThat(kinds(Mail.class, Email.class)).containsExactly(Kind.RENAME);
        assertThat(kinds(Mail.class, Address.class)).contains(Kind.LOST_ALIAS);
        assertThat(kinds(Aliases.class, NoAliases.class)).containsExactly(Kind.LOST_ALIAS);
        assertThat(changes(Mail.class, PlainMail.class))
                .singleElement()
                .satisfies(change -> assertThat(change.affects())
                        .accepts(Map.of("email", "a"))
                        .rejects(Map.of("mail", "a")));
    }

    record Flat(String sku, Card card) {}

    record CardWithSku(String number, String sku) {}

    record Nested(CardWithSku card) {}

    @Test
    void aFieldThatMovesIsRenamed() {
        assertThat(kinds(Flat.class, Nested.class)).containsExactly(Kind.RENAME);
        assertThat(kinds(Nested.class, Flat.class)).containsExactly(Kind.RENAME);
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonTypeName("party")
    @JsonSubTypes(@JsonSubTypes.Type(value = Person.class, name = "person"))
    static class Party {
        public String id;
    }

    static class Person extends Party {
        public String email;
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonTypeName("party")
    @JsonSubTypes(@JsonSubTypes.Type(value = NextPerson.class, name = "person"))
    static class NextParty {
        public String id;
    }

    static class NextPerson extends NextParty {
        public String mail;
    }

    sealed interface Discount {}

    enum Standard implements Discount {
        STAFF {},
        NONE
    }

    record Joined(Party party, Discount discount) {}

    record NextJoined(NextParty party, Discount discount) {}

    @Test
    void theSubtypesOfAConcreteClassAreFollowed() {
        assertThat(changes(Joined.class, NextJoined.class))
                .singleElement()
                .extracting(ShapeChange::problem)
                .asString()
                .contains("'party.email' is gone");
    }

    private static List<ShapeChange> changesTo(Class<?> next) {
        return changes(Order.class, next);
    }

    private static List<Kind> kinds(Class<?> former, Class<?> next) {
        return changes(former, next).stream().map(ShapeChange::kind).toList();
    }

    private static List<ShapeChange> changes(Class<?> former, Class<?> next) {
        return ShapeComparison.between(
                ReadableShape.fromJson(JsonMapper.shared()
                        .valueToTree(ReadableShape.of(PAYLOADS.mapper(), former).toJson())),
                ReadableShape.of(PAYLOADS.mapper(), next));
    }
}
