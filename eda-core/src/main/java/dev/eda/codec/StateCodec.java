package dev.eda.codec;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.eda.spi.Digest;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;

/**
 * Writes state that only this application reads back, as JSON. It goes by fields, since a getter may be missing or may
 * compute something. Thread-safe.
 */
public final class StateCodec<S> {

    private final Class<S> type;
    private final JsonMapper mapper;
    private final ObjectWriter writer;
    private final ObjectReader reader;

    public StateCodec(Class<S> type, JsonMapper applicationMapper) {
        this.type = type;
        this.mapper = applicationMapper
                .rebuild()
                .annotationIntrospector(new IgnoringNothing())
                .changeDefaultVisibility(visibility -> visibility
                        .withFieldVisibility(JsonAutoDetect.Visibility.ANY)
                        .withGetterVisibility(JsonAutoDetect.Visibility.NONE)
                        .withIsGetterVisibility(JsonAutoDetect.Visibility.NONE)
                        .withSetterVisibility(JsonAutoDetect.Visibility.NONE)
                        .withCreatorVisibility(JsonAutoDetect.Visibility.NON_PRIVATE))
                .changeDefaultPropertyInclusion(inclusion -> JsonInclude.Value.ALL_ALWAYS)
                .enable(MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS)
                .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
                .disable(SerializationFeature.INDENT_OUTPUT)
                .build();
        this.writer = mapper.writerFor(type);
        this.reader = mapper.readerFor(type);
    }

    public byte[] write(S state) {
        byte[] json = writer.writeValueAsBytes(state);
        Assert.state(
                state.getClass() == type
                        || !isApplications(state.getClass())
                        || read(json).getClass() == state.getClass(),
                () -> "A " + state.getClass().getName() + " would be read back as a " + type.getName()
                        + ". Put @JsonTypeInfo on that class.");
        return json;
    }

    public S read(byte[] json) {
        return reader.readValue(json);
    }

    /** Changes when the class, or one of the application's classes in it, gains, loses or retypes a field. */
    public String shape() {
        return Digest.of(describe(mapper.constructType(type), new HashSet<>()));
    }

    private String describe(JavaType described, Set<Class<?>> seen) {
        Class<?> raw = described.getRawClass();
        String arguments = described.getBindings().getTypeParameters().stream()
                .map(argument -> describe(argument, seen))
                .collect(Collectors.joining(",", "<", ">"));
        if (described.isArrayType()) {
            return describe(described.getContentType(), seen) + "[]";
        }
        if (!isApplications(raw) || !seen.add(raw)) {
            return raw.getSimpleName() + arguments;
        }
        Map<String, Field> fields = new TreeMap<>();
        ReflectionUtils.doWithFields(
                raw,
                field -> fields.putIfAbsent(field.getName(), field),
                field -> !field.isSynthetic() && (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0);
        return Stream.concat(
                        fields.values().stream()
                                .map(field -> field.getName() + ":"
                                        + describe(mapper.constructType(field.getGenericType()), seen)),
                        Stream.ofNullable(raw.getPermittedSubclasses())
                                .flatMap(Arrays::stream)
                                .map(member -> describe(mapper.constructType(member), seen)))
                .collect(Collectors.joining(",", "{", "}" + arguments));
    }

    private static boolean isApplications(Class<?> type) {
        return !type.isPrimitive()
                && !Enum.class.isAssignableFrom(type)
                && !type.getName().startsWith("java.");
    }

    /** A field that is hidden from the application's clients is state all the same. */
    private static final class IgnoringNothing extends JacksonAnnotationIntrospector {
        @Override
        public boolean hasIgnoreMarker(MapperConfig<?> config, AnnotatedMember member) {
            return false;
        }

        @Override
        public JsonIgnoreProperties.Value findPropertyIgnoralByName(MapperConfig<?> config, Annotated annotated) {
            return JsonIgnoreProperties.Value.empty();
        }

        @Override
        public JsonProperty.Access findPropertyAccess(MapperConfig<?> config, Annotated annotated) {
            return JsonProperty.Access.AUTO;
        }
    }
}
