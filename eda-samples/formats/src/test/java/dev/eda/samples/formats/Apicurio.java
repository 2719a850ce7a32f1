package dev.eda.samples.formats;

import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import io.apicurio.registry.resolver.client.RegistryArtifactReference;
import io.apicurio.registry.resolver.client.RegistryClientFacade;
import io.apicurio.registry.resolver.client.RegistryVersionCoordinates;
import io.apicurio.registry.serde.avro.AvroKafkaDeserializer;
import io.apicurio.registry.serde.avro.AvroKafkaSerializer;
import io.apicurio.registry.serde.protobuf.ProtobufKafkaDeserializer;
import io.apicurio.registry.serde.protobuf.ProtobufKafkaSerializer;
import io.apicurio.registry.utils.protobuf.schema.FileDescriptorUtils;
import java.lang.reflect.Proxy;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.util.ClassSecurityValidator;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;

/** Apicurio's serializers, set to Confluent's framing. Their client speaks another API, so it gets the registry's entries directly. */
record Apicurio(StandInRegistry registry) {

    private static final Map<String, Object> SETTINGS = Map.of(
            "apicurio.registry.auto-register", "true",
            "apicurio.registry.use-specific-avro-reader", "true",
            "apicurio.registry.serde.validation-enabled", "false",
            "apicurio.registry.serde.send-type-ref", "false",
            "apicurio.registry.serde.read-type-ref", "false",
            "apicurio.registry.serde.send-indexes", "true",
            "apicurio.registry.serde.read-indexes", "true");

    static {
        // Apicurio has Avro load the generated classes by name. Avro reads its system property only once, perhaps
        // before this.
        ClassSecurityValidator.setGlobal(ClassSecurityValidator.composite(
                ClassSecurityValidator.DEFAULT, type -> type.getPackageName().equals("dev.eda.samples.formats.avro")));
    }

    Serializer<Object> avroWriter() {
        Serializer<Object> writer = new AvroKafkaSerializer<>(client());
        Map<String, Object> settings = new HashMap<>(SETTINGS);
        settings.put("apicurio.registry.dereference-schema", "true");
        writer.configure(settings, false);
        return writer;
    }

    Deserializer<Object> avroReader() {
        Deserializer<Object> reader = new AvroKafkaDeserializer<>(client());
        reader.configure(SETTINGS, false);
        return reader;
    }

    Serializer<Message> protobufWriter() {
        Serializer<Message> writer = new ProtobufKafkaSerializer<>(client());
        writer.configure(SETTINGS, false);
        return writer;
    }

    Deserializer<Message> protobufReader(Class<?> type) {
        Deserializer<Message> reader = new ProtobufKafkaDeserializer<>(client());
        Map<String, Object> settings = new HashMap<>(SETTINGS);
        settings.put("apicurio.registry.deserializer.value.return-class", type.getName());
        reader.configure(settings, false);
        return reader;
    }

    private RegistryClientFacade client() {
        return (RegistryClientFacade) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {RegistryClientFacade.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "createSchema" ->
                        register((String) arguments[0], (String) arguments[2], (String) arguments[6], (Set<?>)
                                arguments[7]);
                    case "getSchemaByContentId" -> sourceOf(byId(arguments[0]));
                    case "getReferencesByContentId" -> referencesOf(byId(arguments[0]));
                    case "getSchemaByGAV" -> sourceOf(byVersion(arguments));
                    case "getReferencesByGAV" -> referencesOf(byVersion(arguments));
                    default -> throw new UnsupportedOperationException(method.getName());
                });
    }

    private RegistryVersionCoordinates register(String type, String subject, String text, Set<?> references) {
        StandInRegistry.Entry entry = new StandInRegistry.Entry(
                subject,
                type,
                text,
                references.stream()
                        .map(RegistryArtifactReference.class::cast)
                        .map(each -> Map.<String, Object>of(
                                "name",
                                each.getName(),
                                "subject",
                                each.getArtifactId(),
                                "version",
                                Integer.valueOf(each.getVersion())))
                        .toList());
        long id = registry.add(entry);
        return RegistryVersionCoordinates.create(
                id,
                id,
                "default",
                subject,
                Integer.toString(registry.versionsOf(subject).indexOf(entry) + 1));
    }

    private StandInRegistry.Entry byId(Object id) {
        return registry.entries.get(((Long) id).intValue() - 1);
    }

    private StandInRegistry.Entry byVersion(Object[] coordinates) {
        return registry.versionsOf((String) coordinates[1]).get(Integer.parseInt((String) coordinates[2]) - 1);
    }

    /** A registry gives the source of a file that was registered as a descriptor. */
    private static String sourceOf(StandInRegistry.Entry entry) throws InvalidProtocolBufferException {
        return entry.text().matches("[\\w+/=]+")
                ? FileDescriptorUtils.fileDescriptorToProtoFile(FileDescriptorProto.parseFrom(
                                Base64.getDecoder().decode(entry.text())))
                        .toSchema()
                : entry.text();
    }

    private static List<RegistryArtifactReference> referencesOf(StandInRegistry.Entry entry) {
        return entry.references().stream()
                .map(each -> RegistryArtifactReference.builder()
                        .name((String) each.get("name"))
                        .artifactId((String) each.get("subject"))
                        .version(each.get("version").toString())
                        .build())
                .toList();
    }
}
