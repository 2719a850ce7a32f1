package dev.eda.protobuf;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Message;
import dev.eda.registry.Json;
import dev.eda.registry.Misfit;
import dev.eda.registry.SchemaLanguage;
import dev.eda.registry.SchemaRegistry;
import dev.eda.transport.BodyFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/** Protobuf's descriptors and its encoding. */
final class ProtobufLanguage implements SchemaLanguage<Descriptor> {

    /** Has the registry answer with a descriptor, since the source would need a compiler. */
    static final String SERIALIZED = "?format=serialized";

    private static final String FILE_NAME = "registry.proto";

    @Override
    public String type() {
        return "PROTOBUF";
    }

    @Override
    public String query() {
        return SERIALIZED;
    }

    @Override
    public String nameOf(Descriptor schema) {
        return schema.getFullName();
    }

    @Override
    public String contentType(Descriptor schema) {
        return "application/x-protobuf; messageType=" + schema.getFullName();
    }

    @Override
    public @Nullable Descriptor schemaOf(Object payload) {
        return payload instanceof Message message ? message.getDescriptorForType() : null;
    }

    @Override
    public @Nullable Descriptor schemaOfClass(Class<?> type) {
        return ProtobufClasses.descriptorOf(type);
    }

    @Override
    public Descriptor load(String name) throws ClassNotFoundException {
        Descriptor type = schemaOfClass(ClassUtils.forName(name, null));
        Assert.isTrue(type != null, "protoc hasn't generated it");
        return type;
    }

    @Override
    public byte[] pack(Descriptor schema) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        CodedOutputStream out = CodedOutputStream.newInstance(bytes);
        out.writeStringNoTag(schema.getFullName());
        FileDescriptorSet.newBuilder()
                .addAllFile(ProtoFiles.withImports(schema.getFile())
                        .map(FileDescriptor::toProto)
                        .toList())
                .build()
                .writeTo(out);
        out.flush();
        return bytes.toByteArray();
    }

    @Override
    public Descriptor unpack(byte[] packed) throws IOException {
        CodedInputStream in = CodedInputStream.newInstance(packed);
        String name = in.readString();
        ProtoFiles files = new ProtoFiles();
        List<Descriptor> types = new ArrayList<>();
        for (FileDescriptorProto file : FileDescriptorSet.parseFrom(in).getFileList()) {
            ProtoFiles.messagesIn(files.add(file)).forEach(types::add);
        }
        return named(name, types).orElseThrow();
    }

    @Override
    public int register(Descriptor schema, String subject, SchemaRegistry registry) {
        return register(schema.getFile(), subject, registry, new HashMap<>()).id();
    }

    /** Each import is registered under its path, as Confluent's serializer does. */
    private SchemaRegistry.Stored register(
            FileDescriptor file, String subject, SchemaRegistry registry, Map<String, Integer> versions) {
        List<SchemaRegistry.Reference> references = new ArrayList<>();
        for (FileDescriptor imported : ProtoFiles.importsOf(file)) {
            String path = imported.getName();
            if (!versions.containsKey(path)) {
                versions.put(path, register(imported, path, registry, versions).version());
            }
            references.add(new SchemaRegistry.Reference(path, path, requireNonNull(versions.get(path))));
        }
        return registry.findOrRegister(
                subject,
                type(),
                Base64.getEncoder().encodeToString(file.toProto().toByteArray()),
                references);
    }

    /** An event whose type names none of the file's messages is written as the first. */
    @Override
    public Function<String, Descriptor> writers(SchemaRegistry.Stored stored, SchemaRegistry registry) {
        FileDescriptor file = new ProtoFiles().add(FILE_NAME, stored, registry);
        if (file == null) {
            throw onlySource();
        }
        List<Descriptor> types = ProtoFiles.messagesIn(file).toList();
        return name -> named(name, types).orElse(types.get(0));
    }

    private static BodyFormat.Unavailable onlySource() {
        return new BodyFormat.Unavailable(
                "The schema registry gives only the source of a .proto file. Name the message's generated class in the destination's schema");
    }

    @Override
    public byte[] encode(Descriptor schema, String name, @Nullable Object value) throws IOException {
        return MessageBuilder.EXACT
                .build(DynamicMessage.newBuilder(schema), value)
                .toByteArray();
    }

    @Override
    public byte[] afterId(Descriptor schema) throws IOException {
        return MessageIndexes.write(MessageIndexes.of(schema));
    }

    /** Fields go by their numbers and may have been renamed, so the application's own descriptor comes before the writer's. */
    @Override
    public Reader reader(SchemaRegistry.Stored stored, SchemaRegistry registry, List<Descriptor> own) {
        FileDescriptor file = new ProtoFiles().add(FILE_NAME, stored, registry);
        Map<List<Integer>, String> names = file == null ? MessageIndexes.namesIn(stored.text()) : new HashMap<>();
        Map<String, Descriptor> types = new HashMap<>();
        if (file != null) {
            ProtoFiles.messagesIn(file)
                    .filter(type -> !type.getOptions().getMapEntry())
                    .forEach(type -> {
                        names.put(MessageIndexes.of(type), type.getFullName());
                        types.put(type.getFullName(), type);
                    });
        }
        names.values().forEach(name -> named(name, own).ifPresent(type -> types.put(name, type)));
        return frame -> {
            String name = names.get(MessageIndexes.read(frame.afterId()));
            if (name == null) {
                throw new Misfit("its indexes lead to no message of its schema");
            }
            Descriptor type = types.get(name);
            if (type == null) {
                throw onlySource();
            }
            return new BodyFormat.Decoded(name, toJson(type, frame.payload()));
        };
    }

    @Override
    public Optional<BareReader> bareReader(BodyFormat.Options options, List<Descriptor> configured) {
        return Optional.of(new BareMessages(options, configured));
    }

    static Optional<Descriptor> named(String name, List<Descriptor> types) {
        return types.stream().filter(type -> type.getFullName().equals(name)).findFirst();
    }

    static byte[] toJson(Descriptor type, ByteBuffer bytes) throws IOException {
        CodedInputStream in = CodedInputStream.newInstance(bytes);
        Message message = DynamicMessage.parseFrom(type, in);
        in.checkLastTagWas(0);
        return Json.write(bytes.remaining(), json -> MessageJson.write(message, json));
    }
}
