package dev.eda.protobuf;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Empty;
import dev.eda.registry.Misfit;
import dev.eda.registry.SchemaLanguage;
import dev.eda.transport.BodyFormat;
import dev.eda.transport.OutboundMessage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentLruCache;

/** Reads messages without a frame. Their bytes don't say what they are, so the application has to. */
final class BareMessages implements SchemaLanguage.BareReader {

    private static final Pattern MESSAGE_TYPE = Pattern.compile("(?i);\\s*(?:messageType|proto)=\"?([\\w.]+)");

    /** What is known of a message before it is read. */
    private record Clues(@Nullable String name, @Nullable String eventType) {}

    private final BodyFormat.Options options;
    private final List<Descriptor> configured;
    private final ConcurrentLruCache<Clues, Optional<Descriptor>> types = new ConcurrentLruCache<>(256, this::typeOf);

    BareMessages(BodyFormat.Options options, List<Descriptor> configured) {
        this.options = options;
        this.configured = configured;
    }

    @Override
    public BodyFormat.Decoded read(byte[] body, Map<String, String> headers, @Nullable String eventType)
            throws IOException {
        Matcher named = MESSAGE_TYPE.matcher(headers.getOrDefault(OutboundMessage.CONTENT_TYPE, ""));
        String name = named.find() ? named.group(1) : null;
        Descriptor type = types.get(new Clues(name, eventType)).orElse(null);
        // A type that no listener here hears keeps its bytes as unknown fields, from which a generated class can be
        // read.
        return new BodyFormat.Decoded(
                name != null || type == null ? name : type.getFullName(),
                ProtobufLanguage.toJson(type != null ? type : Empty.getDescriptor(), ByteBuffer.wrap(body)));
    }

    private Optional<Descriptor> typeOf(Clues clues) {
        String eventType = clues.eventType() != null ? clues.eventType() : clues.name();
        List<Class<?>> listening =
                eventType == null ? List.of() : options.classesRead().apply(eventType);
        List<Descriptor> ofListeners = listening.stream()
                .flatMap(type -> Stream.ofNullable(ProtobufClasses.descriptorOf(type)))
                .toList();
        List<Descriptor> own =
                Stream.concat(ofListeners.stream(), configured.stream()).toList();
        Optional<Descriptor> found =
                ProtobufLanguage.named(requireNonNullElse(clues.name(), requireNonNullElse(eventType, "")), own);
        if (found.isEmpty() && clues.name() == null) {
            found = Stream.of(ofListeners, configured)
                    .filter(some -> some.size() == 1)
                    .map(one -> one.get(0))
                    .findFirst();
        }
        if (found.isEmpty() && (eventType == null || !listening.isEmpty())) {
            throw new Misfit(
                    "nothing says which message it is. Name its generated class in " + options.prefix() + ".schema");
        }
        return found;
    }
}
