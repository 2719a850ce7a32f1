package dev.eda.codec;

import dev.eda.EventKey;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;
import tools.jackson.core.JsonParser;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.JsonRecyclerPools;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/**
 * Binds one class's payloads while their envelopes are read, which spares a second parser and a second pass. That is
 * before any interceptor has run, so it is only for records whose values come from the JSON alone.
 *
 * @param parsers have the limits that the application has set for its JSON
 */
record EarlyBinding(int version, JsonFactory parsers, ObjectReader reader) {

    private static final Set<Class<?>> CONTAINERS = Set.of(List.class, Set.class, Map.class, Optional.class);

    /** Returns nothing if binding the class early could give another result than binding it later. */
    static Optional<EarlyBinding> of(EventClass event, JsonMapper mapper) {
        DeserializationConfig given = mapper.deserializationConfig();
        DeserializationConfig usual = JsonText.MAPPER.deserializationConfig();
        if (given.getStreamReadFeatures() != usual.getStreamReadFeatures()
                || given.getFormatReadFeatures() != usual.getFormatReadFeatures()
                || given.getProblemHandlers() != null
                || !isPlain(ResolvableType.forClass(event.javaClass()), new LosslessClasses(mapper), new HashSet<>())) {
            return Optional.empty();
        }
        JsonFactory parsers = mapper.tokenStreamFactory()
                .rebuild()
                .recyclerPool(JsonRecyclerPools.threadLocalPool())
                .build();
        ObjectReader reader = mapper.readerFor(event.javaClass())
                .without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .withAttribute(KnownFieldRequirement.IN_ENVELOPE, true);
        return Optional.of(new EarlyBinding(event.version(), parsers, reader));
    }

    private static boolean isPlain(ResolvableType type, LosslessClasses lossless, Set<Class<?>> seen) {
        Class<?> raw = type.toClass();
        if (CONTAINERS.contains(raw)) {
            return Arrays.stream(type.getGenerics()).allMatch(content -> isPlain(content, lossless, seen));
        }
        if (!seen.add(raw)) {
            return true;
        }
        List<Field> fields = raw.isRecord() ? Fields.of(raw) : List.of();
        return lossless.test(raw)
                && fields.stream()
                        .allMatch(field -> Arrays.stream(field.getAnnotations()).allMatch(EarlyBinding::isKnown)
                                && isPlain(ResolvableType.forField(field), lossless, seen));
    }

    /** Any other may be for a Jackson module, such as one that decrypts a field with the current tenant's key. */
    private static boolean isKnown(Annotation annotation) {
        String name = annotation.annotationType().getName();
        return annotation instanceof EventKey
                || name.startsWith("com.fasterxml.jackson.annotation.")
                || name.startsWith("jakarta.validation.");
    }

    /** Whether the class is for events with this {@code version} field. */
    boolean fits(@Nullable Object versionField) {
        return versionField == null ? version == 1 : versionField instanceof Integer given && given == version;
    }

    /** Reads the object at which the parser stands, up to and with its closing brace. */
    Object read(JsonParser json) {
        Object value = reader.readValue(json);
        Assert.state(json.streamReadContext().getNestingDepth() == 1, "The payload hasn't been read to its end");
        return value;
    }
}
