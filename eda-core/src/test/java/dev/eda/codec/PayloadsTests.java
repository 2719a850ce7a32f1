package dev.eda.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.eda.EventSerializationException;
import dev.eda.Payload;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TimeZone;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ApplicationEvent;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.NullNode;

@SuppressWarnings("unused") // Jackson reads the fields.
class PayloadsTests {

    private static final OffsetDateTime TOKYO = OffsetDateTime.parse("2027-03-01T00:30+09:00");

    static final class Fluent {
        private final String orderId;
        private final int quantity;

        Fluent(String orderId, int quantity) {
            this.orderId = orderId;
            this.quantity = quantity;
        }

        String orderId() {
            return orderId;
        }

        int quantity() {
            return quantity;
        }
    }

    public static final class Sku {
        private final String value;

        public Sku(String value) {
            this.value = value;
        }

        public String value() {
            return value;
        }
    }

    public static final class Code {
        private final String value;

        public Code(String value) {
            this.value = value;
        }

        @JsonValue
        public String value() {
            return value;
        }
    }

    /** What Lombok makes of {@code @Value @Builder}. */
    public static final class Built {
        private final String orderId;
        private final boolean isGift;
        private final List<String> notes;

        Built(String orderId, boolean isGift, List<String> notes) {
            this.orderId = orderId;
            this.isGift = isGift;
            this.notes = notes;
        }

        public String getOrderId() {
            return orderId;
        }

        public boolean isGift() {
            return isGift;
        }

        public List<String> getNotes() {
            return notes;
        }
    }

    public static final class FromEntity {
        private final String orderId;

        public FromEntity(Fluent order) {
            this.orderId = order.orderId();
        }

        public String getOrderId() {
            return orderId;
        }
    }

    static final class NoAccessors {
        private String first = "default";
        private long second;
    }

    sealed interface Payment {}

    record Card(String number) implements Payment {}

    record Cash() implements Payment {}

    enum Voucher implements Payment {
        GIFT
    }

    record Paid(Payment payment, List<Payment> earlier, Optional<Payment> refund) {}

    record Times(OffsetDateTime offset, ZonedDateTime zoned) {}

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    record Sparse(String note, List<String> tags) {}

    record Parts(Sku sku, Code code) {}

    record Text(String text) {}

    static Stream<Object> ordinaryShapes() {
        NoAccessors bare = new NoAccessors();
        bare.first = "set";
        bare.second = 7;
        return Stream.of(
                new Fluent("o1", 2),
                new Sku("s"),
                new Built("o1", true, List.of("n")),
                new FromEntity(new Fluent("o1", 2)),
                bare,
                new Paid(new Card("4242"), List.of(new Cash(), Voucher.GIFT), Optional.of(new Card("1"))),
                new Times(TOKYO, ZonedDateTime.parse("2027-03-01T00:30+01:00[Europe/Paris]")),
                new Sparse("", List.of()),
                new Parts(new Sku("s"), new Code("c")),
                new Text("half an emoji \ud83d"));
    }

    @ParameterizedTest
    @MethodSource("ordinaryShapes")
    void anOrdinaryShapeComesBackEqual(Object event) {
        for (JsonMapper mapper : List.of(
                JsonMapper.shared(),
                JsonMapper.builder()
                        .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                        .defaultTimeZone(TimeZone.getTimeZone("America/Lima"))
                        .changeDefaultPropertyInclusion(all -> all.withValueInclusion(JsonInclude.Include.NON_EMPTY))
                        .build())) {
            Payloads payloads = new Payloads(mapper);
            payloads.expectReader(event.getClass());
            Payload stored = payloads.ofJson(payloads.capture(event).toJson());

            assertThat(stored.as(event.getClass())).usingRecursiveComparison().isEqualTo(event);
        }
    }

    @Test
    void writesWhatOtherLanguagesCanRead() {
        assertThat(json(new Fluent("o1", 2))).isEqualTo("{\"orderId\":\"o1\",\"quantity\":2}");
        assertThat(json(new Card("1"))).isEqualTo("{\"number\":\"1\"}");
        assertThat(json(new Paid(new Card("1"), List.of(), Optional.empty())))
                .isEqualTo("{\"payment\":{\"@type\":\"Card\",\"number\":\"1\"},\"earlier\":[],\"refund\":null}");
        assertThat(json(new Parts(null, new Code("c")))).isEqualTo("{\"sku\":null,\"code\":\"c\"}");
    }

    @Test
    void aWrapperIsStillReadFromABareString() {
        assertThat(read("{\"sku\":\"s\"}", Parts.class, JsonMapper.shared())
                        .sku()
                        .value())
                .isEqualTo("s");
    }

    @Test
    void aSealedTypeThatTheApplicationReadsItselfGetsNoTag() {
        SimpleModule cards = new SimpleModule().addDeserializer(Payment.class, new ValueDeserializer<>() {
            @Override
            public Payment deserialize(JsonParser json, DeserializationContext context) {
                return new Card(context.readTree(json).path("number").asString(""));
            }
        });
        Payloads payloads = new Payloads(JsonMapper.builder().addModule(cards).build());
        payloads.expectReader(Paid.class);

        assertThat(new String(
                        payloads.capture(new Paid(new Card("1"), List.of(), Optional.empty()))
                                .toJson(),
                        UTF_8))
                .doesNotContain("@type");
    }

    record Loose(Map<String, Object> details) {}

    record Rounded(@JsonFormat(pattern = "yyyy-MM-dd HH:mm") LocalDateTime at) {}

    record Open(Supplier<String> source) {}

    record Doubled(int amount) {
        Doubled {
            amount *= 2;
        }
    }

    enum Alike {
        FIRST,
        SECOND;

        @Override
        public String toString() {
            return "same";
        }
    }

    record Choice(Alike alike) {}

    static final class HalfHidden {
        private final String password = String.valueOf(1);

        public String getName() {
            return name;
        }

        private String name = "n";
        private long pin;
    }

    @Test
    void refusesWhatWouldComeBackChangedAndNamesTheField() {
        HalfHidden hidden = new HalfHidden();
        hidden.pin = 1234;
        Map<Object, String> fields = Map.of(
                new Loose(Map.of("total", new BigDecimal("10.50"))),
                "Loose.details[]",
                new Rounded(LocalDateTime.parse("2027-03-01T00:30:15")),
                "Rounded.at",
                new Open(new Source("x")),
                "'source'",
                new Doubled(1),
                "Doubled.amount",
                new Choice(Alike.SECOND),
                "Choice.alike",
                hidden,
                "HalfHidden.pin");
        fields.forEach((event, field) -> {
            Payloads payloads = new Payloads(JsonMapper.shared());
            payloads.expectReader(event.getClass());
            assertThatThrownBy(() -> payloads.capture(event))
                    .isInstanceOf(EventSerializationException.class)
                    .hasMessageContaining(field)
                    .hasMessageNotContaining("1234")
                    .hasMessageNotContaining("10.5");
        });
    }

    @Test
    void checksEveryInstanceWhereTheSettingsCanLoseSomething() {
        Payloads payloads = new Payloads(JsonMapper.builder()
                .enable(DateTimeFeature.WRITE_DATES_AS_TIMESTAMPS)
                .build());
        payloads.expectReader(Times.class);
        payloads.capture(new Times(OffsetDateTime.parse("2027-03-01T00:30Z"), null));

        assertThatThrownBy(() -> payloads.capture(new Times(TOKYO, null))).hasMessageContaining("Times.offset");
    }

    record Source(String name) implements Supplier<String> {
        @Override
        public String get() {
            return name;
        }
    }

    @Test
    void aClassThatIsOnlyPublishedNeedsOnlyItsData() {
        assertThat(json(new Open(new Source("x")))).isEqualTo("{\"source\":{\"name\":\"x\"}}");

        HalfHidden hidden = new HalfHidden();
        hidden.pin = 1234;
        for (Object payload : List.of(hidden, Map.of("users", List.of(hidden)), new Loose(Map.of("user", hidden)))) {
            assertThatThrownBy(() -> json(payload))
                    .isInstanceOf(EventSerializationException.class)
                    .hasMessageContaining("wouldn't be written");
        }
    }

    record Ignoring(
            String id,
            @JsonIgnore String secret,
            @JsonIgnore int attempts) {}

    static final class FluentSecret {
        private String id = "o1";
        private String secret;

        String id() {
            return id;
        }

        @JsonIgnore
        String secret() {
            return secret;
        }
    }

    @Test
    void whatIsLeftOutOnPurposeIsLeftOutInMemoryToo() {
        Payloads payloads = new Payloads(JsonMapper.shared());
        payloads.expectReader(Object.class);
        FluentSecret fluent = new FluentSecret();
        fluent.secret = "s";

        for (int i = 0; i < 2; i++) {
            assertThat(payloads.capture(new Ignoring("o1", "s", 3)).as(Ignoring.class))
                    .isEqualTo(new Ignoring("o1", null, 0));
        }
        assertThat(payloads.capture(fluent).toJson()).asString(UTF_8).isEqualTo("{\"id\":\"o1\"}");
    }

    record Wrapper<T>(T content) {}

    @Test
    void aGenericClassIsCheckedAsItsListenerDeclaresIt() {
        Payloads payloads = new Payloads(JsonMapper.shared());
        payloads.expectReader(ResolvableType.forClassWithGenerics(Wrapper.class, Card.class));

        assertThat(payloads.capture(new Wrapper<>(new Card("1"))).find("content.number"))
                .isEqualTo("1");
        assertThatThrownBy(() -> payloads.capture(new Wrapper<>(TOKYO))).hasMessageContaining("content");
    }

    @Test
    void aPlainRecordIsReadBackOnlyOnce() {
        Payloads payloads = new Payloads(JsonMapper.shared());
        payloads.expectReader(Times.class);
        Times times = new Times(TOKYO, null);
        payloads.capture(times);

        assertThat(payloads.capture(times).as(Times.class)).isSameAs(times);
    }

    record Receipt(String idempotencyKey, String receivedAt) {}

    @Test
    void aFieldAnswersToItsJavaNameUnderANamingStrategy() {
        JsonMapper snake = JsonMapper.builder()
                .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .build();

        assertThat(read("{\"idempotencyKey\":\"k\",\"received_at\":\"t\"}", Receipt.class, snake))
                .isEqualTo(new Receipt("k", "t"));
        assertThat(read("{\"orderId\":\"o1\"}", FromEntity.class, snake).getOrderId())
                .isEqualTo("o1");
    }

    @Test
    void aPayloadWithNoneOfTheFieldsNeverBinds() {
        for (String json : List.of("{}", "{\"data\":\"x\"}", "{\"OrderId\":1,\"inner\":{\"idempotencyKey\":\"k\"}}")) {
            for (Class<?> type : List.of(Receipt.class, FromEntity.class, NoAccessors.class)) {
                assertThatThrownBy(() -> read(json, type, JsonMapper.shared()))
                        .isInstanceOf(EventSerializationException.class)
                        .hasMessageContaining("none of the fields");
            }
        }
        assertThat(read("{\"other\":[{}],\"receivedAt\":\"t\"}", Receipt.class, JsonMapper.shared()))
                .isEqualTo(new Receipt(null, "t"));
        assertThat(read("{\"other\":1}", Cash.class, JsonMapper.shared())).isEqualTo(new Cash());
        assertThat(read("{}", Sparse.class, JsonMapper.shared())).isEqualTo(new Sparse(null, null));
    }

    private static String json(Object payload) {
        return new String(new Payloads(JsonMapper.shared()).capture(payload).toJson(), UTF_8);
    }

    private static <T> T read(String json, Class<T> type, JsonMapper mapper) {
        return type.cast(new Payloads(mapper).ofJson(json.getBytes(UTF_8)).as(type));
    }

    record Net(long amount) {
        Net {
            amount -= amount / 10;
        }
    }

    record Decremented(int count) {
        Decremented {
            if (count > 0) {
                count--;
            }
        }
    }

    record Stripped(String left, String right) {
        Stripped(String left, String right) {
            this.left = left.isEmpty() ? left : right + left;
            this.right = right;
        }
    }

    record Masked(String number) {
        @Override
        public String number() {
            return number.replaceAll("[0-9]", "*");
        }
    }

    record Basket(List<Net> lines) {}

    record EqualById(String id, long amount) {
        EqualById {
            amount -= amount / 10;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof EqualById that && id.equals(that.id);
        }

        @Override
        public int hashCode() {
            return id.hashCode();
        }
    }

    static Stream<Arguments> recordsThatChangeSomeValues() {
        return Stream.of(
                arguments(new Net(0), new Net(1000)),
                arguments(new EqualById("a", 0), new EqualById("a", 1000)),
                arguments(new Decremented(0), new Decremented(5)),
                arguments(new Stripped("", "r"), new Stripped("l", "r")),
                arguments(new Masked("none"), new Masked("4242")),
                arguments(new Basket(List.of()), new Basket(List.of(new Net(1000)))));
    }

    @ParameterizedTest
    @MethodSource("recordsThatChangeSomeValues")
    void anInstanceThatComesBackEqualVouchesForNoOther(Object unchanged, Object changed) {
        Payloads payloads = new Payloads(JsonMapper.shared());
        payloads.expectReader(changed.getClass());
        payloads.capture(unchanged);

        assertThatThrownBy(() -> payloads.capture(changed)).hasMessageContaining("another value");
    }

    record Validated(long amount, String id, List<String> tags) {
        Validated {
            Assert.isTrue(amount > 0, () -> id + " has no amount");
            tags = List.copyOf(tags);
        }
    }

    @Test
    void aRecordThatOnlyValidatesAndCopiesIsPlain() {
        Payloads payloads = new Payloads(JsonMapper.shared());
        payloads.expectReader(Validated.class);
        Validated event = new Validated(1, "o1", List.of("a"));
        payloads.capture(event);

        assertThat(payloads.capture(event).as(Validated.class)).isSameAs(event);
    }

    static final class Publisher {
        private final String apiKey = String.valueOf(1234);
        private final Publisher self = this;
    }

    static final class Announced extends ApplicationEvent {
        private final String id;

        Announced(Object source, String id) {
            super(source);
            this.id = id;
        }

        public String getId() {
            return id;
        }
    }

    @Test
    void theBeanThatIsASpringEventsSourceKeepsItsFields() {
        Payloads payloads = new Payloads(JsonMapper.shared());
        payloads.expectReader(Announced.class);

        Payload stored = payloads.capture(new Announced(new Publisher(), "o1"));

        assertThat(stored.find("source")).isEqualTo(Map.of());
        assertThat(((Announced) stored.as(Announced.class)).getId()).isEqualTo("o1");
    }

    sealed interface Result {}

    interface ByCard {
        record Failed(String why) implements Result {}
    }

    interface ByBank {
        record Failed(String why) implements Result {}
    }

    record Results(List<Result> all) {}

    @Test
    void membersWithOneSimpleNameAreToldApart() {
        Results results = new Results(List.of(new ByCard.Failed("c"), new ByBank.Failed("b")));

        assertThat(read(json(results), Results.class, JsonMapper.shared())).isEqualTo(results);
    }

    record Unset(Optional<String> note, JsonNode details) {}

    @Test
    @SuppressWarnings("NullOptional") // A builder leaves it so.
    void nullComesBackAsItsTypesOwnAbsenceAndATreeKeepsItsDigits() {
        Payloads payloads = new Payloads(JsonMapper.shared());
        payloads.expectReader(Unset.class);
        JsonNode precise = JsonNodeFactory.instance.objectNode().put("total", new BigDecimal("12345678901234567.89"));

        assertThat(payloads.capture(new Unset(null, null)).as(Unset.class))
                .isEqualTo(new Unset(Optional.empty(), NullNode.instance));
        assertThatThrownBy(() -> payloads.capture(new Unset(Optional.empty(), precise)))
                .hasMessageContaining("Unset.details");
    }

    static final class Item {
        Cart cart;
    }

    static final class Cart {
        final List<Item> items = List.of(new Item());
    }

    @Test
    void aBackReferenceIsNamed() {
        Cart cart = new Cart();
        cart.items.get(0).cart = cart;

        assertThatThrownBy(() -> json(cart)).hasMessageContaining("items.0.cart");
    }
}
