package dev.eda.codec;

import static java.util.Objects.requireNonNull;

import dev.eda.EdaConfigurationException;
import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.JsonCodec;
import dev.eda.KeyUnavailableException;
import dev.eda.Payload;
import dev.eda.PayloadCodec;
import dev.eda.privacy.EncryptedValue;
import dev.eda.privacy.Encryption;
import dev.eda.privacy.KeyScope;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.json.JsonMapper;

/**
 * Captures the application's objects as payloads, and refuses one that wouldn't arrive as it is. A class that this
 * application reads has to come back equal. Any other only has to be written with all its data. Thread-safe.
 */
public final class Payloads {

    /** What is known of one class. */
    private final class ClassInfo {
        final Class<?> type;
        final @Nullable PayloadCodec codec;
        final Predicate<@Nullable Object> isPlain;
        final Predicate<@Nullable Object> isPlainAndImmutable;

        /** Set once an instance has come back equal, which shows that the constructor and the accessors agree. */
        volatile boolean proven;

        final boolean isPersonal;

        /** Set once an instance has been read back without its personal values. */
        volatile boolean forgettable;

        ClassInfo(Class<?> type) {
            this.type = type;
            this.codec = codecs.writerOf(type);
            this.isPersonal = checkPersonalData(type);
            this.isPlain = new PlainValues(new LosslessClasses(mapper), false).testFor(type);
            this.isPlainAndImmutable = new PlainValues(new LosslessClasses(mapper), true).testFor(type);
        }
    }

    private final JsonMapper mapper;
    private final JsonCodec json;
    private final Codecs codecs;
    private final Encryption encryption;
    private final Set<ResolvableType> readTypes = ConcurrentHashMap.newKeySet();
    private final Map<Class<?>, EventClass> unannotated = new ConcurrentHashMap<>();
    private final Map<Class<?>, List<Type>> readers = new ConcurrentHashMap<>();
    private final Map<Class<?>, ClassInfo> classes = new ConcurrentHashMap<>();
    private final Map<Class<?>, JsonForm> forms = new ConcurrentHashMap<>();

    /** By event type. It is made anew, and then filled on use, whenever the application reads another class. */
    private volatile @Nullable Map<String, Supplier<Optional<EarlyBinding>>> earlyBindings;

    public Payloads(JsonMapper applicationMapper) {
        this(applicationMapper, Codecs.NONE);
    }

    public Payloads(JsonMapper applicationMapper, Codecs codecs) {
        this(applicationMapper, codecs, Encryption.NONE);
    }

    public Payloads(JsonMapper applicationMapper, Codecs codecs, Encryption encryption) {
        this.mapper = encryption.applies()
                ? PayloadMappers.adapt(applicationMapper, EncryptingWriters.module(encryption))
                : PayloadMappers.adapt(applicationMapper);
        this.json = encryption.applies() ? new JsonCodec(mapper, encryption::read) : new JsonCodec(mapper);
        this.encryption = encryption;
        this.codecs = codecs;
    }

    public Codecs codecs() {
        return codecs;
    }

    public Encryption encryption() {
        return encryption;
    }

    /** Stops the start if one of these classes, or one that the application reads, has personal data that can't be encrypted. */
    public void checkPersonalData(EventClasses scanned) {
        Stream.concat(
                        scanned.all().stream().map(EventClass::javaClass),
                        readTypes.stream().map(ResolvableType::toClass))
                .forEach(this::checkPersonalData);
        encryption.resumeRotation();
    }

    /** Returns whether the class has any. */
    private boolean checkPersonalData(Class<?> type) {
        if (!encryption.applies() || !PersonalClasses.holdsAny(type)) {
            return false;
        }
        PayloadCodec codec = codecs.writerOf(type);
        if (codec != null) {
            throw new EdaConfigurationException(
                    type.getName() + " holds @PersonalData, and is written as " + codec.contentType()
                            + ", in which that couldn't be encrypted.",
                    "Have it written as JSON.");
        }
        PersonalClasses.check(type, mapper);
        encryption.requireFor(type);
        return true;
    }

    /** Lets an envelope decrypt that the application's own serializer has made from a map. */
    EventEnvelope attachTo(EventEnvelope event) {
        Payload payload = event.rawPayload();
        return payload.uncaptured() != null && EncryptedValue.isIn(payload.toJson())
                ? event.toBuilder().payload(ofJson(payload.toJson())).build()
                : event;
    }

    /** The payload's map with its personal values in the clear, as far as their keys can be had, for the checks on its shape. */
    public Map<String, Object> decrypted(EventEnvelope event) {
        byte[] stored = event.rawPayload().toJson();
        try {
            return EncryptedValue.isIn(stored)
                    ? event.toBuilder()
                            .payload(ofJson(encryption.decryptAll(stored)))
                            .build()
                            .payload()
                    : event.payload();
        } catch (KeyUnavailableException e) {
            // Nobody can misread these values meanwhile.
            return event.toBuilder()
                    .payload(ofJson(EncryptedValue.withoutAny(stored)))
                    .build()
                    .payload();
        }
    }

    /** Reads what {@link #write} has written. */
    public <T> T read(byte[] written, Class<T> type) {
        return mapper.readValue(encryption.decryptAll(written), type);
    }

    /** Wraps a well-formed JSON object in UTF-8. The array must not be changed afterwards. */
    public Payload ofJson(byte[] bytes) {
        return Payload.of(bytes, json);
    }

    Payload ofJson(byte[] bytes, @Nullable Object bound) {
        return Payload.of(bytes, json, bound == null || EncryptedValue.isIn(bytes) ? null : bound);
    }

    /** The application's mapper, adapted to payloads. */
    public JsonMapper mapper() {
        return mapper;
    }

    /** Says that this application reads payloads as this type, or as any of its subtypes. */
    public void expectReader(ResolvableType type) {
        if (readTypes.add(type)) {
            readers.clear();
            earlyBindings = null;
        }
    }

    public void expectReader(Class<?> type) {
        expectReader(ResolvableType.forClass(type));
    }

    /** The same for a type whose classes are stored in this destination under their own names, unless they have another. */
    public void expectReader(ResolvableType type, String destination) {
        expectReader(type);
        EventClass.unannotatedMembersOf(type.toClass(), destination)
                .forEach(member -> unannotated.putIfAbsent(member.javaClass(), member));
    }

    public boolean isRead(Class<?> type) {
        return !readersOf(type).isEmpty();
    }

    /** Whether the application reads the class, or only one of the subclasses that share its type. */
    public boolean isRead(EventClass type) {
        return isRead(type.javaClass()) || eventClassesRead().anyMatch(type::equals);
    }

    /** The event classes that the application reads, wherever they are declared. */
    public Stream<EventClass> eventClassesRead() {
        return Stream.concat(
                readTypes.stream().flatMap(type -> EventClass.membersOf(type.toClass()).stream()),
                unannotated.values().stream());
    }

    /** How to bind payloads of this event type while their envelopes are read, or null if that isn't done. */
    @Nullable
    EarlyBinding earlyBindingOf(String eventType) {
        Map<String, Supplier<Optional<EarlyBinding>>> all = earlyBindings;
        if (all == null) {
            all = readTypes.stream()
                    .flatMap(type -> EventClass.membersOf(type.toClass()).stream())
                    .collect(Collectors.toMap(
                            EventClass::type,
                            event -> SingletonSupplier.of(() -> EarlyBinding.of(event, mapper))::obtain,
                            (first, second) -> first));
            earlyBindings = all;
        }
        Supplier<Optional<EarlyBinding>> binding = all.get(eventType);
        return binding == null ? null : binding.get().orElse(null);
    }

    /**
     * Captures an object, a map or an envelope's payload as it is now.
     *
     * @throws EventSerializationException if it wouldn't arrive as it is; the message names the field
     */
    public Payload capture(Object given) {
        Assert.notNull(given, "The payload must not be null");
        Object value = given instanceof Payload payload ? payload.uncaptured() : given;
        if (value == null) {
            return (Payload) given;
        }
        if (value instanceof Map) {
            Payload captured = Payload.ofMap(given, json);
            new MissingData(this::formOf).refuseIn("The payload", value);
            // A plain map is handed to listeners in this process as it is, and so wouldn't be decrypted.
            return encryption.isConfigured() && EncryptedValue.isIn(captured.toJson())
                    ? ofJson(captured.toJson())
                    : captured;
        }
        ClassInfo info = infoOn(value.getClass());
        if (info.codec != null) {
            return Payload.of(info.codec.encode(value), info.codec);
        }
        if (info.isPersonal) {
            return capturePersonal(value, info);
        }
        if (info.proven && value instanceof Record && info.isPlainAndImmutable.test(value)) {
            return Payload.ofImmutable(value, json);
        }
        // Listeners in this process must get what JSON makes of the object, as they would through a broker.
        Payload written = ofJson(json.encode(value));
        check(value, info, written, readersOf(info.type));
        return written;
    }

    /** The same for an event of this tenant, who can then forget its personal values, even if they are already encrypted. */
    public Payload captureFor(@Nullable String tenant, Object given) {
        if (tenant == null || !encryption.isConfigured()) {
            return capture(given);
        }
        return rewritten(
                encryption.forTenant(tenant, () -> capture(given)), bytes -> encryption.shareWith(tenant, bytes));
    }

    /** The payload with its personal values belonging to this tenant alone. */
    public Payload movedTo(String tenant, Payload payload) {
        return encryption.isConfigured() ? rewritten(payload, bytes -> encryption.moveTo(tenant, bytes)) : payload;
    }

    private Payload rewritten(Payload payload, UnaryOperator<byte[]> change) {
        byte[] bytes = payload.isJson() ? payload.toJson() : null;
        return bytes != null && EncryptedValue.isIn(bytes) ? ofJson(change.apply(bytes)) : payload;
    }

    /** The scope keeps the keys, so that the value reads back even if its subject is forgotten just now. */
    private Payload capturePersonal(Object value, ClassInfo info) {
        KeyScope scope = KeyScope.open();
        try (scope) {
            Payload written = ofJson(json.encode(value));
            check(value, info, written, readersOf(info.type));
            if (!info.forgettable && EncryptedValue.isIn(written.toJson())) {
                requireForgettable(written.toJson(), info.type);
                info.forgettable = true;
            }
            return written;
        }
    }

    /** Otherwise the first replay after a subject is forgotten would find out. */
    private void requireForgettable(byte[] written, Class<?> type) {
        try {
            json.decode(written, type);
        } catch (EventSerializationException onlyWritten) {
            return;
        }
        try {
            json.decode(EncryptedValue.withoutAny(written), type);
        } catch (EventSerializationException e) {
            throw new EventSerializationException(
                    "A " + type.getName()
                            + " couldn't be read once its subject is forgotten. Have it accept null or empty for its @PersonalData. "
                            + e.getMessage(),
                    e.getCause());
        }
    }

    /**
     * Writes a value of any kind, such as a query's result, under the same rule.
     *
     * @param isReadBack whether its reader has the same class
     */
    public byte[] write(Object value, boolean isReadBack) {
        byte[] bytes = json.write(value);
        Class<?> type = value.getClass();
        check(value, infoOn(type), ofJson(bytes), isReadBack ? List.of(FieldComparison.namedClassOf(type)) : List.of());
        return bytes;
    }

    private void check(Object value, ClassInfo info, Payload written, List<Type> readAs) {
        if (info.proven && info.isPlain.test(value)) {
            return;
        }
        String name = ClassUtils.getShortName(info.type);
        if (readAs.isEmpty()) {
            checkWriteOnly(name, value, info, written);
            return;
        }
        EventSerializationException difference = null;
        // Listeners may declare a generic class with different arguments, each for its own type of event.
        for (Type reader : readAs) {
            difference = difference(name, value, written, reader);
            if (difference == null) {
                info.proven = true;
                return;
            }
        }
        throw requireNonNull(difference);
    }

    private void checkWriteOnly(String name, Object value, ClassInfo info, Payload written) {
        try {
            new MissingData(this::formOf).refuseIn(name, value);
        } catch (EventSerializationException missing) {
            // A field that isn't written does no harm if the class derives it from the others.
            if (difference(name, value, written, info.type) != null) {
                throw missing;
            }
        }
        if (!info.proven && info.isPlain.test(value)) {
            info.proven = difference(name, value, written, info.type) == null;
        }
    }

    /** The types as which this application reads the class. */
    private List<Type> readersOf(Class<?> type) {
        return readers.computeIfAbsent(
                FieldComparison.namedClassOf(type),
                named -> readTypes.stream()
                        .filter(reader -> reader.toClass().isAssignableFrom(named))
                        .map(reader -> reader.toClass() == named && reader.hasGenerics() ? reader.getType() : named)
                        .distinct()
                        .toList());
    }

    private @Nullable EventSerializationException difference(String name, Object value, Payload written, Type reader) {
        try {
            new FieldComparison(mapper, type -> formOf(type).fields()).requireSame(name, value, written.as(reader));
            return null;
        } catch (EventSerializationException | IllegalStateException e) {
            return new EventSerializationException(
                    "A " + value.getClass().getName() + " wouldn't arrive as it is. " + e.getMessage(), e.getCause());
        }
    }

    private ClassInfo infoOn(Class<?> type) {
        ClassInfo known = classes.get(type);
        return known != null ? known : classes.computeIfAbsent(type, ClassInfo::new);
    }

    private JsonForm formOf(Class<?> type) {
        return forms.computeIfAbsent(type, unused -> {
            JsonForm form = JsonForm.of(mapper, mapper.constructType(type));
            if (encryption.applies()) {
                // This finds the classes that only a map or a field of a wider type leads to.
                PersonalClasses.refuseOwnSerializer(type, form);
            }
            return form;
        });
    }
}
