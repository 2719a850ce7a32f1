package dev.eda.samples.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.samples.formats.avro.Account;
import dev.eda.samples.formats.avro.Active;
import dev.eda.samples.formats.avro.Closed;
import dev.eda.samples.formats.avro.Everything;
import dev.eda.samples.formats.avro.Hash;
import dev.eda.samples.formats.avro.Opened;
import dev.eda.samples.formats.avro.ParcelShipped;
import dev.eda.samples.formats.avro.Suit;
import dev.eda.samples.formats.avro.Tier;
import dev.eda.transport.InboundMessage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class AvroTests {

    static class Readers {
        @EdaListener("account")
        void on(Account account) {}

        @EdaListener("everything")
        void on(Everything everything) {}
    }

    record Parcel(String parcelId, BigDecimal postage, Instant shippedAt, String carrier) {}

    private static final Instant NOON = Instant.parse("2027-01-31T12:00:00.250Z");
    private static final StandInRegistry registry = new StandInRegistry();
    private static final Apicurio apicurio = new Apicurio(registry);
    private static final Edge edge = new Edge(
            List.of(Readers.class),
            "eda.schema-registry.url=" + registry.url(),
            "eda.destinations.any.format= Avro",
            "eda.destinations.fixed.format=avro",
            "eda.destinations.fixed.schema=" + ParcelShipped.class.getName(),
            "eda.destinations.accounts.format=avro",
            "eda.destinations.accounts.schema=" + Account.class.getName(),
            "eda.destinations.latest.format=avro",
            "eda.destinations.latest.schema=latest",
            "eda.destinations.latest.subject-strategy=topic");

    @AfterAll
    static void stop() {
        edge.close();
        registry.close();
    }

    @Test
    void everyKindOfValueIsExactBothWaysWithApicurio() throws IOException {
        Serializer<Object> theirWriter = apicurio.avroWriter();
        Deserializer<Object> theirReader = apicurio.avroReader();
        Random random = new Random(20);
        for (int i = 0; i < 300; i++) {
            Everything sent = everything(random, 2);
            byte[] theirs = theirWriter.serialize("any", sent);
            EventEnvelope read = edge.read("any", theirs);
            assertThat(read.eventType()).isEqualTo(Everything.class.getName());
            assertThat(read.payloadAs(Everything.class).toByteBuffer())
                    .as("record %d", i)
                    .isEqualTo(sent.toByteBuffer());

            assertThat(((Everything) read.rawPayload().withShortcut(null).as(Everything.class)).toByteBuffer())
                    .as("record %d by way of JSON, as if it had been parked", i)
                    .isEqualTo(sent.toByteBuffer());
            byte[] ours = edge.write("any", sent);
            assertThat(Arrays.copyOfRange(ours, 5, ours.length))
                    .isEqualTo(Arrays.copyOfRange(theirs, 5, theirs.length));
            assertThat(((Everything) theirReader.deserialize("any", ours)).toByteBuffer())
                    .isEqualTo(sent.toByteBuffer());
        }
    }

    private static Everything everything(Random random, int depth) {
        long large = pick(random, Long.MIN_VALUE, Long.MAX_VALUE, (1L << 53) + 1, 0L, random.nextLong());
        double precise = pick(
                random,
                Double.NaN,
                Double.NEGATIVE_INFINITY,
                -0.0,
                Double.MIN_VALUE,
                Double.MAX_VALUE,
                1e22,
                random.nextGaussian());
        String text = pick(random, "", "NaN", "12", "abcd", "\"\\\n\u0000é😀");
        byte[] blob = new byte[random.nextInt(20)];
        random.nextBytes(blob);
        List<Object> mixed = new ArrayList<>(
                Arrays.asList(null, 7, 7L, precise, text, ByteBuffer.wrap(blob), new Opened(1), new Closed(1)));
        Collections.shuffle(mixed, random);
        return new Everything(
                random.nextBoolean(),
                random.nextInt(),
                large,
                pick(random, 0.1f, -0f, Float.MAX_VALUE, Float.MIN_VALUE, Float.NaN, random.nextFloat()),
                precise,
                text,
                ByteBuffer.wrap(blob),
                new Hash(Arrays.copyOf(blob, 4)),
                pick(random, Suit.values()),
                new BigDecimal(new BigInteger(random.nextInt(120), random), 9)
                        .multiply(BigDecimal.valueOf(pick(random, 1, -1))),
                BigDecimal.valueOf(random.nextLong() >> random.nextInt(5, 64), 4),
                new UUID(random.nextLong(), large),
                LocalDate.ofEpochDay(random.nextInt()),
                LocalTime.ofNanoOfDay(random.nextInt(86_400_000) * 1_000_000L),
                LocalTime.ofNanoOfDay(random.nextLong(86_400_000_000L) * 1_000),
                pick(random, null, Instant.ofEpochSecond(random.nextInt(), random.nextInt(1_000_000) * 1_000L)),
                LocalDateTime.ofInstant(Instant.ofEpochMilli(random.nextLong() >> 10), ZoneOffset.UTC),
                Map.of(text, large),
                pick(random, new Object[] {null, text, large}),
                mixed,
                depth > 0 && random.nextBoolean() ? everything(random, depth - 1) : null);
    }

    @SafeVarargs
    private static <T> T pick(Random random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    @Test
    void eachListenerGetsAnObjectOfItsOwnStraightFromTheBytes() {
        ParcelShipped parcel = new ParcelShipped("p1", new BigDecimal("1.00"), NOON, null);
        Function<Type, Object> shortcut = edge.format("any")
                .read(apicurio.avroWriter().serialize("any", parcel), Map.of(), null)
                .shortcut();

        assertThat(shortcut.apply(ParcelShipped.class))
                .isEqualTo(parcel)
                .isNotSameAs(shortcut.apply(ParcelShipped.class));
        assertThat(shortcut.apply(Parcel.class)).isNull();
        assertThat(shortcut.apply(Account.class)).isNull();
    }

    @Test
    void aRecordAndAMapSeePlainValuesAndCanBeWritten() {
        BigDecimal postage = new BigDecimal("1234567.80");
        ParcelShipped parcel = new ParcelShipped("p1", postage, NOON, "post");
        EventEnvelope read = edge.read("any", apicurio.avroWriter().serialize("any", parcel));

        assertThat(read.payloadAs(Parcel.class)).isEqualTo(new Parcel("p1", postage, NOON, "post"));
        assertThat(read.payload())
                .isEqualTo(
                        Map.of("parcelId", "p1", "postage", postage, "shippedAt", NOON.toString(), "carrier", "post"));
        for (Object payload : List.of(read.payloadAs(Parcel.class), read.payload(), parcel)) {
            assertThat(apicurio.avroReader().deserialize("fixed", edge.write("fixed", payload)))
                    .isEqualTo(parcel);
        }
    }

    @Test
    void anOlderWritersRecordBecomesWhatAvroItselfMakesOfIt() throws IOException {
        Schema old = schema("""
                {'type': 'record', 'name': 'Account', 'namespace': 'dev.eda.samples.formats.avro', 'fields': [
                  {'name': 'dropped', 'type': 'string'}, {'name': 'no', 'type': 'int'}, {'name': 'score', 'type': 'float'},
                  {'name': 'secret', 'type': 'string'}, {'name': 'label', 'type': 'bytes'},
                  {'name': 'tier', 'type': {'type': 'enum', 'name': 'Tier', 'symbols': ['TIN', 'GOLD']}},
                  {'name': 'state', 'type': ['null', {'type': 'record', 'name': 'Active', 'fields': [{'name': 'since', 'type': 'int'}]}]},
                  {'name': 'limit', 'type': ['int', 'long']}]}""");
        GenericRecord sent = new GenericRecordBuilder(old)
                .set("dropped", "x")
                .set("no", 7)
                .set("score", 0.1f)
                .set("secret", "abcd")
                .set("label", ByteBuffer.wrap("é".getBytes(UTF_8)))
                .set("tier", new GenericData.EnumSymbol(old.getField("tier").schema(), "TIN"))
                .set(
                        "state",
                        new GenericRecordBuilder(old.getField("state")
                                        .schema()
                                        .getTypes()
                                        .get(1))
                                .set("since", 3)
                                .build())
                .set("limit", 5)
                .build();
        byte[] bytes = bytesOf(old, sent);
        Account expected = new Account(
                7L, (double) 0.1f, ByteBuffer.wrap("abcd".getBytes(UTF_8)), "é", Tier.UNKNOWN, new Active(3), 5L, "NL");

        EventEnvelope read =
                edge.read("any", StandInRegistry.frame(registry.add("accounts", "AVRO", old.toString()), bytes));

        assertThat(read.payloadAs(Account.class))
                .isEqualTo(expected)
                .isEqualTo(new SpecificDatumReader<Account>(old, Account.getClassSchema())
                        .read(null, DecoderFactory.get().binaryDecoder(bytes, null)));
        assertThat(read.payload()).containsEntry("dropped", "x");
    }

    @Test
    void aClassWontGuessABranchOrInventAField() {
        Map<String, Object> fields = new HashMap<>(Map.of(
                "number",
                1,
                "score",
                1,
                "secret",
                "",
                "label",
                "",
                "tier",
                "GOLD",
                "limit",
                1,
                "state",
                Map.of("since", 3)));
        assertThatThrownBy(() -> edge.publish("any", "t", fields).payloadAs(Account.class))
                .hasMessageContaining("at 'state': it fits several branches");
        fields.remove("score");
        assertThatThrownBy(() -> edge.publish("any", "t", fields).payloadAs(Account.class))
                .isInstanceOf(EventSerializationException.class)
                .hasMessageContaining("at 'score': the field is missing");
    }

    @Test
    void genericRecordsAndTheNewerLogicalTypesAreExactToo() throws IOException {
        Schema schema = schema("""
                {'type': 'record', 'name': 'Newer', 'fields': [
                  {'name': 'amount', 'type': {'type': 'bytes', 'logicalType': 'big-decimal'}},
                  {'name': 'id', 'type': {'type': 'fixed', 'name': 'Id', 'size': 16, 'logicalType': 'uuid'}},
                  {'name': 'at', 'type': {'type': 'long', 'logicalType': 'timestamp-nanos'}}]}""");
        UUID id = new UUID(-1, 2);
        GenericRecord sent = new GenericRecordBuilder(schema)
                .set("amount", new BigDecimal("-1.500"))
                .set("id", id)
                .set("at", Long.MIN_VALUE)
                .build();

        assertThat(edge.read("any", edge.write("any", sent)).payload())
                .isEqualTo(Map.of(
                        "amount",
                        new BigDecimal("-1.500"),
                        "id",
                        id.toString(),
                        "at",
                        "1677-09-21T00:12:43.145224192Z"));
    }

    @Test
    void whatTheSchemaWouldDropOrRoundIsRefusedWithoutAskingTheRegistry() {
        int before = registry.requests.get();
        Map.of(
                        "at 'postage': expected a decimal of up to 9 digits, 2 of",
                                new Parcel("secret", new BigDecimal("1.005"), NOON, null),
                        "at 'postage': expected a decimal", new Parcel("secret", new BigDecimal("1E+7"), NOON, null),
                        "at 'shippedAt': expected a time in whole milliseconds",
                                new Parcel("secret", BigDecimal.ONE, NOON.plusNanos(1_000), null),
                        "at 'parcelId': expected text", new Parcel(null, BigDecimal.ONE, NOON, "secret"),
                        "at 'extra': the schema has no such field",
                                Map.of("parcelId", "p", "postage", 1, "shippedAt", 1, "extra", "secret"))
                .forEach((message, payload) -> assertThatThrownBy(
                                () -> edge.format("fixed").check(edge.publish("fixed", "t", payload)))
                        .isInstanceOf(EventSerializationException.class)
                        .hasMessageContaining(message)
                        .hasMessageNotContaining("secret"));
        assertThat(registry.requests).hasValue(before);
    }

    @Test
    void aFieldMayBeGivenUnderItsAliasButNotUnderBothNames() {
        Map<String, Object> account =
                new HashMap<>(Map.of("no", 1, "score", 1, "secret", "", "label", "", "tier", "GOLD", "limit", 1));
        edge.format("accounts").check(edge.publish("accounts", "t", account));

        account.put("number", 2);

        assertThatThrownBy(() -> edge.format("accounts").check(edge.publish("accounts", "t", account)))
                .hasMessageContaining("at 'no': it is an alias of a field that is given too");
    }

    @Test
    void oneSubjectHoldsSeveralTypesAsAUnionOfReferences() {
        registry.add("opened", "AVRO", Opened.getClassSchema().toString());
        registry.add("closed", "AVRO", Closed.getClassSchema().toString());
        int id = registry.add(new StandInRegistry.Entry(
                "latest-value",
                "AVRO",
                "[\"%s\", \"%s\"]".formatted(Opened.class.getName(), Closed.class.getName()),
                List.of(
                        Map.of("name", Opened.class.getName(), "subject", "opened", "version", 1),
                        Map.of("name", Closed.class.getName(), "subject", "closed", "version", 1))));

        byte[] written = edge.write("latest", new Closed(3));

        assertThat(written).isEqualTo(StandInRegistry.frame(id, new byte[] {2, 6}));
        assertThat(edge.read("latest", written).eventType()).isEqualTo(Closed.class.getName());
        assertThat(edge.read("latest", written).payload()).isEqualTo(Map.of("door", 3));
    }

    @Test
    void theIdMayBeAGuidOrInAHeader() {
        int id = registry.add("opened", "AVRO", Opened.getClassSchema().toString());
        byte[] guid =
                ByteBuffer.allocate(17).put((byte) 1).putLong(-1).putLong(id).array();
        for (byte[] header : List.of(guid, StandInRegistry.frame(id, new byte[0]))) {
            assertThat(edge.read("any", new byte[] {6}, Map.of("__value_schema_id", InboundMessage.text(header)), null)
                            .payload())
                    .isEqualTo(Map.of("door", 3));
        }
    }

    @Test
    void whatIsNoRecordIsTheFieldData() {
        int id = registry.add("words", "AVRO", "\"string\"");
        assertThat(edge.read("any", StandInRegistry.frame(id, new byte[] {2, 'a'}))
                        .payload())
                .isEqualTo(Map.of("data", "a"));
    }

    @Test
    void badBytesAreRefusedWhateverTheyClaim() throws IOException {
        int text = registry.add("words", "AVRO", "\"string\"");
        int nulls = registry.add("nulls", "AVRO", "{\"type\": \"array\", \"items\": \"null\"}");
        byte[] billion = bytesOf(Schema.create(Schema.Type.LONG), 2_000_000_000L);
        Map.of(
                        "doesn't start with a schema's id", "{\"a\":1}".getBytes(UTF_8),
                        "no schema with the id 999", StandInRegistry.frame(999, new byte[1]),
                        "longer than the message", StandInRegistry.frame(text, billion),
                        "as JSON it has over", StandInRegistry.frame(nulls, billion),
                        "more bytes than its schema", StandInRegistry.frame(text, new byte[2]),
                        "isn't valid AVRO", StandInRegistry.frame(text, new byte[0]))
                .forEach((message, body) -> assertThatThrownBy(() -> edge.read("any", body))
                        .isInstanceOf(EventSerializationException.class)
                        .hasMessageContaining(message));
    }

    private static Schema schema(String text) {
        return new Schema.Parser().parse(text.replace('\'', '"'));
    }

    private static byte[] bytesOf(Schema schema, Object datum) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new GenericDatumWriter<>(schema).write(datum, EncoderFactory.get().directBinaryEncoder(bytes, null));
        return bytes.toByteArray();
    }
}
