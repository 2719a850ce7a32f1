package dev.eda.protobuf;

import com.google.protobuf.AnyProto;
import com.google.protobuf.ApiProto;
import com.google.protobuf.DescriptorProtos;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DurationProto;
import com.google.protobuf.EmptyProto;
import com.google.protobuf.FieldMaskProto;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.SourceContextProto;
import com.google.protobuf.StructProto;
import com.google.protobuf.TimestampProto;
import com.google.protobuf.TypeProto;
import com.google.protobuf.WrappersProto;
import dev.eda.registry.SchemaRegistry;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the descriptors of {@code .proto} files, and finds messages in them. */
final class ProtoFiles {

    /** Every registry and every application has these, so they are neither stored nor referred to. */
    private static final Map<String, FileDescriptor> BUILT_IN = Stream.of(
                    AnyProto.getDescriptor(),
                    ApiProto.getDescriptor(),
                    DescriptorProtos.getDescriptor(),
                    DurationProto.getDescriptor(),
                    EmptyProto.getDescriptor(),
                    FieldMaskProto.getDescriptor(),
                    SourceContextProto.getDescriptor(),
                    StructProto.getDescriptor(),
                    TimestampProto.getDescriptor(),
                    TypeProto.getDescriptor(),
                    WrappersProto.getDescriptor())
            .collect(Collectors.toMap(FileDescriptor::getName, file -> file));

    private final Map<String, FileDescriptor> known = new HashMap<>(BUILT_IN);

    static List<FileDescriptor> importsOf(FileDescriptor file) {
        return file.getDependencies().stream()
                .filter(each -> !BUILT_IN.containsKey(each.getName()))
                .toList();
    }

    /** The file and all that it needs, each after its imports. */
    static Stream<FileDescriptor> withImports(FileDescriptor file) {
        return Stream.concat(importsOf(file).stream().flatMap(ProtoFiles::withImports), Stream.of(file))
                .distinct();
    }

    static Stream<Descriptor> messagesIn(FileDescriptor file) {
        return file.getMessageTypes().stream().flatMap(ProtoFiles::withNested);
    }

    private static Stream<Descriptor> withNested(Descriptor type) {
        return Stream.concat(Stream.of(type), type.getNestedTypes().stream().flatMap(ProtoFiles::withNested));
    }

    /** Builds a file whose imports have been added. The fields of a type from any other import stay bytes. */
    FileDescriptor add(FileDescriptorProto proto) {
        try {
            FileDescriptor file = FileDescriptor.buildFrom(
                    proto,
                    proto.getDependencyList().stream()
                            .map(known::get)
                            .filter(Objects::nonNull)
                            .toArray(FileDescriptor[]::new),
                    true);
            known.put(file.getName(), file);
            return file;
        } catch (DescriptorValidationException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    /** Builds a registry's file, and fetches its imports. Returns null if the registry gives only the source. */
    @Nullable
    FileDescriptor add(String name, SchemaRegistry.Stored stored, SchemaRegistry registry) {
        FileDescriptorProto proto;
        try {
            proto = FileDescriptorProto.parseFrom(Base64.getDecoder().decode(stored.text()));
        } catch (IllegalArgumentException | InvalidProtocolBufferException e) {
            return null;
        }
        for (SchemaRegistry.Reference reference : stored.references()) {
            if (!known.containsKey(reference.name())
                    && add(
                                    reference.name(),
                                    registry.version(
                                            reference.subject(), reference.version(), ProtobufLanguage.SERIALIZED),
                                    registry)
                            == null) {
                return null;
            }
        }
        return add(proto.toBuilder().setName(name).build());
    }
}
