package dev.eda.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonIncludeProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import dev.eda.spi.Digest;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.PropertyName;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.AnnotatedMethod;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.util.StdDateFormat;

/**
 * Writes state that only this application reads back, as JSON. It goes by fields, since a getter may be missing or may
 * compute something. Thread-safe.
 */
public final class StateCodec<S> {

    private final Class<S> type;
    private final JsonMapper mapper;
    private final ObjectWriter writer;
    private final ObjectReader reader;
    private volatile boolean readable;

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
                .defaultDateFormat(new StdDateFormat())
                .disable(EnumFeature.WRITE_ENUMS_USING_TO_STRING, EnumFeature.READ_ENUMS_USING_TO_STRING)
                .addModule(new SimpleModule("eda-state").addAbstractTypeMapping(Set.class, LinkedHashSet.class))
                .disable(SerializationFeature.INDENT_OUTPUT)
                .build();
        this.writer = mapper.writerFor(type);
        this.reader = mapper.readerFor(type);
    }

    public byte[] write(S state) {
        byte[] json = writer.writeValueAsBytes(state);
        boolean subclass = state.getClass() != type && isApplications(state.getClass());
        if (subclass || !readable) {
            Class<?> readAs = readBack(json).getClass();
            Assert.state(
                    !subclass || readAs == state.getClass(),
                    () -> "A " + state.getClass().getName() + " would be read back as a " + type.getName()
                            + ". Put @JsonTypeInfo on that class.");
            readable = true;
        }
        return json;
    }

    private S readBack(byte[] json) {
        try {
            return read(json);
        } catch (JacksonException e) {
            throw new IllegalStateException("A " + type.getName() + " can't be read back from its JSON", e);
        }
    }

    /** The same as text, for a state whose type is known only at run time. */
    public String text(Object state) {
        return new String(write(type.cast(state)), UTF_8);
    }

    public S read(byte[] json) {
        return reader.readValue(json);
    }

    /** Changes when the class, or one of the application's classes in it, gains, loses, renames or retypes a field. */
    public String shape() {
        Object naming = mapper.serializationConfig().getPropertyNamingStrategy();
        return Digest.of(
                describe(mapper.constructType(type), new HashSet<>()),
                naming == null ? "" : naming.getClass().getName());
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
                field -> fields.putIfAbsent(nameOf(field), field),
                field -> !field.isSynthetic() && (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0);
        Stream<Type> relatives = Stream.<Stream<? extends Type>>of(
                        Stream.ofNullable(raw.getGenericSuperclass()),
                        Stream.ofNullable(raw.getPermittedSubclasses()).flatMap(Arrays::stream),
                        subTypesOn(raw),
                        fields.values().stream().flatMap(StateCodec::subTypesOn))
                .flatMap(some -> some);
        return Stream.concat(
                        fields.entrySet().stream()
                                .map(field -> field.getKey() + ":"
                                        + describe(
                                                mapper.constructType(
                                                        field.getValue().getGenericType()),
                                                seen)),
                        relatives.map(relative -> describe(mapper.constructType(relative), seen)))
                .collect(Collectors.joining(",", "{", "}" + arguments));
    }

    private static String nameOf(Field field) {
        JsonProperty property = field.getAnnotation(JsonProperty.class);
        return property == null ? field.getName() : field.getName() + "=" + property.value();
    }

    private static Stream<Class<?>> subTypesOn(AnnotatedElement element) {
        return Stream.ofNullable(element.getAnnotation(JsonSubTypes.class))
                .flatMap(subTypes -> Arrays.stream(subTypes.value()))
                .map(JsonSubTypes.Type::value);
    }

    private static boolean isApplications(Class<?> type) {
        return !type.isPrimitive()
                && !Enum.class.isAssignableFrom(type)
                && !type.getName().startsWith("java.");
    }

    /** A field that is hidden, masked or shortened for the application's clients is state all the same. */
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

        @Override
        public Boolean isIgnorableType(MapperConfig<?> config, AnnotatedClass annotated) {
            return false;
        }

        @Override
        public JsonIncludeProperties.Value findPropertyInclusionByName(MapperConfig<?> config, Annotated annotated) {
            return JsonIncludeProperties.Value.all();
        }

        @Override
        public JsonInclude.Value findPropertyInclusion(MapperConfig<?> config, Annotated annotated) {
            return JsonInclude.Value.empty();
        }

        @Override
        public JsonFormat.Value findFormat(MapperConfig<?> config, Annotated annotated) {
            return annotated instanceof AnnotatedClass && isApplications(annotated.getRawType())
                    ? super.findFormat(config, annotated)
                    : JsonFormat.Value.empty();
        }

        @Override
        public @Nullable PropertyName findNameForSerialization(MapperConfig<?> config, Annotated annotated) {
            return annotated instanceof AnnotatedMethod ? null : super.findNameForSerialization(config, annotated);
        }

        @Override
        public @Nullable Object findSerializer(MapperConfig<?> config, Annotated annotated) {
            return isOneWay(config, annotated) ? null : super.findSerializer(config, annotated);
        }

        @Override
        public @Nullable Object findSerializationConverter(MapperConfig<?> config, Annotated annotated) {
            return isOneWay(config, annotated) ? null : super.findSerializationConverter(config, annotated);
        }

        /** A whole class may be read by a creator of its own. */
        private boolean isOneWay(MapperConfig<?> config, Annotated annotated) {
            return annotated instanceof AnnotatedMember
                    && findDeserializer(config, annotated) == null
                    && findDeserializationConverter(config, annotated) == null;
        }
    }
}
