package dev.eda.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.eda.Digest;
import dev.eda.privacy.EncryptedValue;
import dev.eda.privacy.Encryption;
import dev.eda.privacy.KeyScope;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.TypeSerializer;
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
    private final Encryption encryption;
    private volatile boolean readable;

    public StateCodec(Class<S> type, JsonMapper applicationMapper) {
        this(type, applicationMapper, Encryption.NONE);
    }

    /** For state that can't be rebuilt. Its personal fields are encrypted, and so is any text that copies a value of the thread's {@link KeyScope}. */
    public StateCodec(Class<S> type, JsonMapper applicationMapper, Encryption encryption) {
        this.type = type;
        this.encryption = encryption;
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
                .addModules(modulesFor(encryption))
                .build();
        if (encryption.applies() && PersonalClasses.holdsAny(type)) {
            PersonalClasses.check(type, mapper);
            encryption.requireFor(type);
        }
        this.writer = mapper.writerFor(type);
        this.reader = mapper.readerFor(type);
        this.plain = new PlainValues(declared -> true, false).testFor(type);
    }

    private static List<SimpleModule> modulesFor(Encryption encryption) {
        if (!encryption.isConfigured()) {
            return encryption.applies() ? List.of(EncryptingWriters.module(encryption)) : List.of();
        }
        return List.of(EncryptingWriters.module(encryption).addSerializer(String.class, new ValueSerializer<>() {
            @Override
            public void serialize(String text, JsonGenerator json, SerializationContext context) {
                List<String> keyIds = EncryptingWriters.isEncrypting(context) ? List.of() : KeyScope.keysOfCopy(text);
                if (keyIds.isEmpty()) {
                    json.writeString(text);
                } else {
                    EncryptingWriters.write(
                            encryption.encryptDerived(
                                    keyIds, JsonMapper.shared().writeValueAsBytes(text)),
                            json);
                }
            }

            @Override
            public void serializeWithType(
                    String text, JsonGenerator json, SerializationContext context, TypeSerializer types) {
                serialize(text, json, context);
            }
        }));
    }

    /** Throws {@link IllegalStateException}, naming the field, if the state wouldn't be read back as it is. */
    public byte[] write(S state) {
        byte[] json = writer.writeValueAsBytes(state);
        if (!readable || !plain.test(state)) {
            new FieldComparison(mapper, Fields::of).requireSame(type.getSimpleName(), state, readBack(json));
            readable = true;
        }
        if (encryption.isConfigured() && EncryptedValue.isIn(json)) {
            try {
                read(EncryptedValue.withoutAny(json));
            } catch (JacksonException e) {
                throw new IllegalStateException(
                        "A " + type.getName()
                                + " couldn't be read once a subject is forgotten. Put @PersonalData on the fields that hold personal values, and accept null or empty there.",
                        e);
            }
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
        return reader.readValue(encryption.applies() ? encryption.decryptAll(json) : json);
    }

    /** Changes when the class, or one of the application's classes in it, gains, loses, renames or retypes a field. */
    public String shape() {
        Object naming = mapper.serializationConfig().getPropertyNamingStrategy();
        return Digest.of(
                new StateShape(mapper).describe(mapper.constructType(type), new HashSet<>()),
                naming == null ? "" : naming.getClass().getName());
    }
}
