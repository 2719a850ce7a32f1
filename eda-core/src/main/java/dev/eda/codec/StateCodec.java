package dev.eda.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.eda.Digest;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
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
    private final Predicate<@Nullable Object> plain;
    private volatile boolean readable;

    public StateCodec(Class<S> type, JsonMapper applicationMapper) {
        this.type = type;
        this.mapper = applicationMapper
                .rebuild()
                .annotationIntrospector(new AllFieldsIntrospector())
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
        this.plain = new PlainValues(declared -> true, false).testFor(type);
    }

    /** Throws {@link IllegalStateException}, naming the field, if the state wouldn't be read back as it is. */
    public byte[] write(S state) {
        byte[] json = writer.writeValueAsBytes(state);
        if (!readable || !plain.test(state)) {
            new FieldComparison(mapper, Fields::of).requireSame(type.getSimpleName(), state, readBack(json));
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

    /** For people, and so not checked. */
    public String display(Object state) {
        return writer.writeValueAsString(state);
    }

    public S read(byte[] json) {
        return reader.readValue(json);
    }

    /** Changes when the class, or one of the application's classes in it, gains, loses, renames or retypes a field. */
    public String shape() {
        Object naming = mapper.serializationConfig().getPropertyNamingStrategy();
        return Digest.of(
                new StateShape(mapper).describe(mapper.constructType(type), new HashSet<>()),
                naming == null ? "" : naming.getClass().getName());
    }
}
