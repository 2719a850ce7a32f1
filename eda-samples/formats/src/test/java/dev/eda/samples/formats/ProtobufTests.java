package dev.eda.samples.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Int64Value;
import com.google.protobuf.Message;
import com.google.protobuf.Timestamp;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.samples.formats.protobuf.AllKinds;
import dev.eda.samples.formats.protobuf.Invoice;
import dev.eda.samples.formats.protobuf.Money;
import dev.eda.samples.formats.protobuf.Outer;
import dev.eda.samples.formats.protobuf.ParcelScanned;
import java.io.IOException;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class ProtobufTests {

    static class Readers {
        @EdaListener("all")
        void on(AllKinds all) {}

        @EdaListener("inner")
        void on(Outer.Inner inner) {}

        @EdaListener("money")
        void on(Money money) {}

        @EdaListener("map")
        void on(Map<String, Object> fields) {}
    }

    record Scan(String parcelId, long weightGrams, Instant scannedAt) {}

    private static final StandInRegistry registry = new StandInRegistry();
    private static final Apicurio apicurio = new Apicurio(registry);
    private static final Edge edge = new Edge(
            List.of(Readers.class),
            "eda.schema-registry.url=" + registry.url(),
            "eda.destinations.any.format=protobuf",
            "eda.destinations.bare.format=protobuf",
            "eda.destinations.bare.framing=none",
            "eda.destinations.scans.format=protobuf",
            "eda.destinations.scans.framing=none",
            "eda.destinations.scans.schema=" + ParcelScanned.class.getName(),
            "eda.destinations.latest.format=protobuf",
            "eda.destinations.latest.subject-strategy=topic");

    private static final ParcelScanned SCAN = ParcelScanned.newBuilder()
            .setParcelId("p1")
            .setWeightGrams((1L << 53) + 1)
            .setScannedAt(Timestamp.newBuilder().setSeconds(-1).setNanos(1))
            .build();

    @AfterAll
    static void stop() {
        edge.close();
        registry.close();
    }

    @Test
    void everyKindOfValueIsExactBothWaysWithApicurio() throws IOException {
        Serializer<Message> theirWriter = apicurio.protobufWriter();
        Deserializer<Message> theirReader = apicurio.protobufReader(AllKinds.class);
        Random random = new Random(20);
        for (int i = 0; i < 300; i++) {
            AllKinds sent = i == 0 ? AllKinds.getDefaultInstance() : allKinds(random, 2);
            EventEnvelope read = edge.read("any", theirWriter.serialize("any", sent));
            assertThat(read.eventType()).isEqualTo("kinds.AllKinds");
            assertThat(read.payloadAs(AllKinds.class)).isEqualTo(sent);
            assertThat(theirReader.deserialize("any", edge.write("any", sent))).isEqualTo(sent);
        }
    }

    private static AllKinds allKinds(Random random, int depth) {
        long large = new long[] {Long.MIN_VALUE, Long.MAX_VALUE, -1, 0, random.nextLong()}[random.nextInt(5)];
        byte[] blob = new byte[random.nextInt(20)];
        random.nextBytes(blob);
        Money money =
                Money.newBuilder().setCurrency("é\"\u0000").setCents(large).build();
        AllKinds.Builder all = AllKinds.newBuilder()
                .setFlag(random.nextBoolean())
                .setSmall(random.nextInt())
                .setLarge(large)
                .setUnsignedSmall(random.nextInt())
                .setUnsignedLarge(large)
                .setSingle(new float[] {0.1f, -0f, Float.NaN, random.nextFloat()}[random.nextInt(4)])
                .setPrecise(new double[] {-0.0, Double.POSITIVE_INFINITY, Double.MIN_VALUE, random.nextGaussian()}
                        [random.nextInt(4)])
                .setText(money.getCurrency())
                .setBlob(ByteString.copyFrom(blob))
                .setColourValue(random.nextInt(3))
                .addNumbers(large)
                .addNumbers(0)
                .putNames(large, Outer.Inner.newBuilder().setName("n").build())
                // Some of these times aren't valid.
                .setAt(Timestamp.newBuilder()
                        .setSeconds(random.nextLong() >> 24)
                        .setNanos(random.nextInt() >> 1))
                .setTook(com.google.protobuf.Duration.newBuilder()
                        .setSeconds(random.nextInt(5) - 2)
                        .setNanos(random.nextInt() >> 2))
                .setAny(Any.pack(money));
        if (random.nextBoolean()) {
            all.setMaybe(0).setWrapped(Int64Value.of(large)).setWord("");
        } else if (depth > 0) {
            all.setNext(allKinds(random, depth - 1));
        }
        return all.build();
    }

    @Test
    void aNestedMessageHasItsIndexes() {
        Outer.Inner inner = Outer.Inner.newBuilder().setName("n").build();
        byte[] ours = edge.write("any", inner);

        assertThat(Arrays.copyOfRange(ours, 5, 8)).containsExactly(4, 2, 0);
        assertThat(apicurio.protobufReader(Outer.Inner.class).deserialize("any", ours))
                .isEqualTo(inner);
        for (byte[] body : List.of(ours, apicurio.protobufWriter().serialize("any", inner))) {
            assertThat(edge.read("any", body).eventType()).isEqualTo("kinds.Outer.Inner");
            assertThat(edge.read("any", body).payloadAs(Outer.Inner.class)).isEqualTo(inner);
        }
    }

    @Test
    void aRecordAndAMapNeedNoGeneratedClass() {
        int id = registry.add(
                "latest-value",
                "PROTOBUF",
                serialized(ParcelScanned.getDescriptor().getFile().toProto()));
        Scan scan = new Scan("p1", (1L << 53) + 1, Instant.ofEpochSecond(-1, 1));

        byte[] written = edge.write("latest", scan);

        assertThat(written)
                .isEqualTo(StandInRegistry.frame(
                        id,
                        ByteString.copyFrom(new byte[1])
                                .concat(SCAN.toByteString())
                                .toByteArray()));
        assertThat(edge.read("latest", written).payloadAs(Scan.class)).isEqualTo(scan);
        assertThat(edge.read("latest", written).payload())
                .isEqualTo(Map.of(
                        "parcelId",
                        "p1",
                        "weightGrams",
                        (1L << 53) + 1,
                        "scannedAt",
                        "1969-12-31T23:59:59.000000001Z"));
    }

    @Test
    void anImportIsRegisteredAndFetchedAsAReference() {
        byte[] written = edge.write(
                "any",
                Invoice.newBuilder().setTotal(Money.newBuilder().setCents(5)).build());

        assertThat(registry.versionsOf("any-billing.Invoice").get(0).references())
                .containsExactly(Map.of("name", "money.proto", "subject", "money.proto", "version", 1));
        assertThat(edge.read("any", written).payload()).isEqualTo(Map.of("total", Map.of("currency", "", "cents", 5)));
    }

    @Test
    void aRenamedFieldIsReadByItsNumberAndAnUnknownOneIsKept() throws Exception {
        FileDescriptorProto.Builder newer = Money.getDescriptor().getFile().toProto().toBuilder();
        newer.getMessageTypeBuilder(0).getFieldBuilder(1).setName("minor_units").clearJsonName();
        newer.getMessageTypeBuilder(0)
                .addField(FieldDescriptorProto.newBuilder()
                        .setName("note")
                        .setNumber(3)
                        .setType(FieldDescriptorProto.Type.TYPE_STRING));
        byte[] bytes = {0, 0x10, 3, 0x1A, 1, 'x'};

        Money read = edge.read(
                        "any",
                        StandInRegistry.frame(registry.add("money", "PROTOBUF", serialized(newer.build())), bytes))
                .payloadAs(Money.class);

        assertThat(read.getCents()).isEqualTo(-2);
        assertThat(edge.write("bare", read)).isEqualTo(Arrays.copyOfRange(bytes, 1, bytes.length));
    }

    @Test
    void aBareMessageIsOfTheClassThatItsListenerOrTheSettingsName() {
        Money money = Money.newBuilder().setCents(5).build();
        int before = registry.requests.get();

        assertThat(edge.read("bare", money.toByteArray(), Map.of(), "money").payload())
                .isEqualTo(Map.of("currency", "", "cents", 5));
        assertThat(edge.read("bare", money.toByteArray(), Map.of(), "unheard").payloadAs(Money.class))
                .isEqualTo(money);
        assertThat(edge.read("scans", SCAN.toByteArray()).eventType()).isEqualTo("depot.ParcelScanned");
        assertThat(edge.write("scans", edge.read("scans", SCAN.toByteArray()).payloadAs(Scan.class)))
                .isEqualTo(SCAN.toByteArray());
        assertThatThrownBy(() -> edge.read("bare", money.toByteArray(), Map.of(), "map"))
                .hasMessageContaining("eda.destinations.bare.schema");
        assertThatThrownBy(() -> edge.write("bare", Map.of("cents", 5)))
                .hasMessageContaining("eda.destinations.bare.schema");
        assertThat(registry.requests).hasValue(before);
    }

    @Test
    void whatDoesNotFitIsRefused() {
        Map.of(
                        "at 'weightGrams': expected a signed integer of 64 bits",
                                Map.of("weightGrams", BigInteger.ONE.shiftLeft(63)),
                        "at 'weight_grams': expected a signed integer", Map.of("weight_grams", 1.5),
                        "at 'colour': the schema has no such field", Map.of("colour", "red"),
                        "at 'scannedAt': expected an ISO-8601 time", Map.of("scannedAt", "yesterday"))
                .forEach((message, payload) -> assertThatThrownBy(
                                () -> edge.format("scans").check(edge.publish("scans", "t", payload)))
                        .isInstanceOf(EventSerializationException.class)
                        .hasMessageContaining(message));
        int id = registry.add(
                "scans",
                "PROTOBUF",
                serialized(ParcelScanned.getDescriptor().getFile().toProto()));
        for (byte[] rest : List.of(new byte[] {1}, new byte[] {2, 40}, new byte[] {0, 0x0A, 100}, new byte[0])) {
            assertThatThrownBy(() -> edge.read("any", StandInRegistry.frame(id, rest)))
                    .isInstanceOf(EventSerializationException.class);
        }
    }

    private static String serialized(FileDescriptorProto file) {
        return Base64.getEncoder().encodeToString(file.toByteArray());
    }
}
