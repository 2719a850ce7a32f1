package dev.eda.codec;

import static java.util.Objects.requireNonNull;

import dev.eda.EventSerializationException;
import dev.eda.Payload;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * Captures the application's objects as payloads, and refuses one that wouldn't arrive as it is. A class that this
 * application reads has to come back equal. Any other only has to be written with all its data. Thread-safe.
 */
public final class Payloads {

    /** What is known of one class. */
    private final class Verdict {
        final Class<?> type;
        final Predicate<@Nullable Object> isPlain;
        /** Set once an instance has come back equal, which shows that the constructor and the accessors agree. */
        volatile boolean proven;

        private volatile Readers readers = new Readers(0, List.of());

        Verdict(Class<?> type) {
            this.type = type;
            this.isPlain = new PlainValues(new LosslessClasses(mapper)).testFor(ResolvableType.forClass(type));
        }

        List<Type> readers() {
            Readers known = readers;
            int count = readTypes.size();
            if (known.outOf() != count) {
                known = new Readers(count, readersOf(type));
                readers = known;
            }
            return known.types();
        }
    }

    /** The types as which a class is read, out of how many that were expected at the time. */
    private record Readers(int outOf, List<Type> types) {}

    private final JsonMapper mapper;
    private final Set<ResolvableType> readTypes = ConcurrentHashMap.newKeySet();
    private final Map<Class<?>, EventClass> unannotated = new ConcurrentHashMap<>();
    private final Map<Class<?>, Verdict> verdicts = new ConcurrentHashMap<>();
    private final Map<Class<?>, JsonForm> forms = new ConcurrentHashMap<>();

    public Payloads(JsonMapper applicationMapper) {
        this.mapper = PayloadMappers.adapt(applicationMapper);
    }

    /** The application's mapper, adapted to payloads. */
    public JsonMapper mapper() {
        return mapper;
    }

    /** Says that this application reads payloads as this type, or as any of its subtypes. */
    public void expectReader(ResolvableType type) {
        readTypes.add(type);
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

    /** The event classes that the application reads, wherever they are declared. */
    public Stream<EventClass> eventClassesRead() {
        return Stream.concat(
                readTypes.stream().flatMap(type -> EventClass.membersOf(type.toClass()).stream()),
                unannotated.values().stream());
    }

    /**
     * Captures an object, a map or an envelope's payload as it is now.
     *
     * @throws EventSerializationException if it wouldn't arrive as it is; the message names the field
     */
    public Payload capture(Object given) {
        Object value = given instanceof Payload payload ? payload.uncaptured() : given;
        if (value == null) {
            return Payload.capture(given, mapper);
        }
        if (value instanceof Map) {
            Payload captured = Payload.capture(given, mapper);
            new MissingData(this::formOf).refuseIn("The payload", value);
            return captured;
        }
        Verdict verdict = verdictOn(value.getClass());
        boolean isPlain = verdict.isPlain.test(value);
        Payload captured = Payload.capture(value, mapper);
        if (isPlain && verdict.proven) {
            return captured;
        }
        // Listeners in this process must get what JSON makes of the object, as they would through a broker.
        Payload written = Payload.ofJson(captured.toJson(), mapper);
        check(value, verdict, written, verdict.readers());
        return written;
    }

    /**
     * Writes a value of any kind, such as a query's result, under the same rule.
     *
     * @param isReadBack whether its reader has the same class
     */
    public byte[] write(Object value, boolean isReadBack) {
        byte[] json;
        try {
            json = mapper.writeValueAsBytes(value);
        } catch (JacksonException e) {
            throw new EventSerializationException(
                    "A " + value.getClass().getName() + " can't be written as JSON: " + e.getOriginalMessage(), e);
        }
        Verdict verdict = verdictOn(value.getClass());
        if (!verdict.proven || !verdict.isPlain.test(value)) {
            List<Type> readers = isReadBack ? List.of(FieldComparison.namedClassOf(verdict.type)) : List.of();
            check(value, verdict, Payload.ofJson(json, mapper), readers);
        }
        return json;
    }

    private void check(Object value, Verdict verdict, Payload written, List<Type> readers) {
        String name = ClassUtils.getShortName(verdict.type);
        if (readers.isEmpty()) {
            checkWriteOnly(name, value, verdict, written);
            return;
        }
        EventSerializationException difference = null;
        // Listeners may declare a generic class with different arguments, each for its own type of event.
        for (Type reader : readers) {
            difference = difference(name, value, written, reader);
            if (difference == null) {
                verdict.proven = true;
                return;
            }
        }
        throw requireNonNull(difference);
    }

    private void checkWriteOnly(String name, Object value, Verdict verdict, Payload written) {
        try {
            new MissingData(this::formOf).refuseIn(name, value);
        } catch (EventSerializationException missing) {
            // A field that isn't written does no harm if the class derives it from the others.
            if (difference(name, value, written, verdict.type) != null) {
                throw missing;
            }
        }
        if (!verdict.proven && verdict.isPlain.test(value)) {
            verdict.proven = difference(name, value, written, verdict.type) == null;
        }
    }

    private List<Type> readersOf(Class<?> type) {
        Class<?> named = FieldComparison.namedClassOf(type);
        return readTypes.stream()
                .filter(reader -> reader.toClass().isAssignableFrom(named))
                .map(reader -> reader.toClass() == named && reader.hasGenerics() ? reader.getType() : named)
                .distinct()
                .toList();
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

    private Verdict verdictOn(Class<?> type) {
        Verdict known = verdicts.get(type);
        return known != null ? known : verdicts.computeIfAbsent(type, Verdict::new);
    }

    private JsonForm formOf(Class<?> type) {
        return forms.computeIfAbsent(type, unused -> JsonForm.of(mapper, mapper.constructType(type)));
    }
}
