package dev.eda.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import dev.eda.EdaConfigurationException;
import dev.eda.autoconfigure.EdaProperties.DestinationProperties;
import dev.eda.listener.ListenerRegistry;
import dev.eda.transport.BodyFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** The binary formats whose modules the application has. */
record FormatNames(List<BodyFormat.Factory> factories, ListenerRegistry listeners) {

    private static final Set<String> KNOWN = Set.of("avro", "protobuf");

    /** Returns null for plain JSON, and where no format is set. */
    @Nullable
    BodyFormat create(String destination, DestinationProperties given) {
        String prefix = "eda.destinations." + destination;
        String name = StringUtils.hasText(given.format()) ? Settings.word(given.format()) : "raw";
        if (name.equals("raw")) {
            if (Stream.of(given.schema(), given.subjectStrategy(), given.framing())
                    .anyMatch(Objects::nonNull)) {
                throw new EdaConfigurationException(
                        "The properties " + prefix
                                + ".schema, .subject-strategy and .framing are only for a binary format.",
                        "Set " + prefix + ".format to avro or protobuf, or remove them.");
            }
            return null;
        }
        BodyFormat.Options options = new BodyFormat.Options(
                prefix,
                StringUtils.hasText(given.address()),
                requireNonNullElse(given.schema(), List.<String>of()).stream()
                        .map(String::strip)
                        .toList(),
                given.subjectStrategy(),
                given.framing(),
                eventType -> classesRead(destination, eventType));
        return factories.stream()
                .filter(factory -> factory.name().equals(name))
                .findFirst()
                .orElseThrow(
                        () -> Settings.mistake(
                                prefix + ".format",
                                name,
                                KNOWN.contains(name)
                                        ? "Its module, dev.eda:eda-" + name + ", isn't on the class path."
                                        : "Use raw, avro or protobuf, or remove it: envelopes and CloudEvents are told apart by themselves."))
                .create(options);
    }

    private List<Class<?>> classesRead(String destination, @Nullable String eventType) {
        return listeners.listeners().stream()
                .filter(listener -> eventType == null
                        || listener.selectors().stream().anyMatch(selector -> selector.matches(destination, eventType)))
                .<Class<?>>map(listener -> listener.handler().payloadClass())
                .distinct()
                .toList();
    }
}
