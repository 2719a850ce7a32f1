package dev.eda.jpa;

import dev.eda.EdaEvent;
import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.Payload;
import dev.eda.codec.EventClass;
import dev.eda.jpa.DurableMethod.PayloadDeclaration;
import dev.eda.listener.PayloadType;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.PayloadApplicationEvent;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.json.JsonMapper;

/** Between Spring's event objects and envelopes. */
final class StoredEvents {

    /** Finds an {@link EdaEvent}'s class for a listener whose parameter, an open interface say, doesn't lead to it. */
    private static final String CLASS_HINT = "x-event-class";

    /** A payload must be an object, so an event that is plain text or a number is stored in this field. */
    private static final String VALUE = "value";

    private final @Nullable ClassLoader classLoader;
    private final JsonMapper mapper;
    private final Set<Class<?>> readable = ConcurrentHashMap.newKeySet();
    private final Map<Class<?>, PayloadType> readers = new ConcurrentHashMap<>();

    StoredEvents(@Nullable ClassLoader classLoader, JsonMapper mapper) {
        this.classLoader = classLoader;
        this.mapper = mapper;
    }

    EventEnvelope write(String destination, Object event, List<PayloadDeclaration> declared) {
        Class<?> type = event instanceof Enum<?> constant ? constant.getDeclaringClass() : event.getClass();
        EventClass named = EventClass.of(type);
        // As JSON even if it is immutable, so that the check below really reads it.
        byte[] json = Payload.capture(BeanUtils.isSimpleValueType(type) ? Map.of(VALUE, event) : event, mapper)
                .toJson();
        EventEnvelope.Builder builder = EventEnvelope.builder(
                        destination, named == null ? type.getName() : named.type())
                .payload(Payload.ofJson(json, mapper));
        if (named != null) {
            builder.key(named.keyOf(event)).version(named.version()).header(CLASS_HINT, type.getName());
        }
        EventEnvelope envelope = builder.build();
        // A class that Jackson can write and not read should fail its first transaction, not every delivery.
        if (!readable.contains(type)) {
            read(envelope, declared);
            readable.add(type);
        }
        return envelope;
    }

    ApplicationEvent read(EventEnvelope envelope, List<PayloadDeclaration> declared) {
        for (PayloadDeclaration declaration : declared) {
            if (declaration.reader().hasMember(envelope.eventType())) {
                return asEvent(declaration.reader().read(envelope), declaration);
            }
        }
        Class<?> type = load(envelope.header(CLASS_HINT).orElse(envelope.eventType()));
        // Checked before anything is instantiated.
        PayloadDeclaration declaration = declared.stream()
                .filter(each -> each.type().toClass().isAssignableFrom(type))
                .min(Comparator.comparing(each -> each.type().toClass() != type))
                .orElseThrow(() -> new EventSerializationException("The listener no longer takes a " + type.getName()));
        if (BeanUtils.isSimpleValueType(type)) {
            return asEvent(envelope.payloadAs(VALUE, type), declaration);
        }
        // The declared type knows the generics.
        PayloadType reader = declaration.type().toClass() == type
                ? declaration.reader()
                : readers.computeIfAbsent(type, subtype -> new PayloadType(ResolvableType.forClass(subtype)));
        return asEvent(reader.read(envelope), declaration);
    }

    /** Spring matches listeners by generics too, which only the declaration still knows. */
    private ApplicationEvent asEvent(Object payload, PayloadDeclaration declaration) {
        if (payload instanceof ApplicationEvent event) {
            return event;
        }
        boolean erased = ResolvableType.forClass(payload.getClass()).hasUnresolvableGenerics();
        return new PayloadApplicationEvent<>(this, payload, erased ? declaration.type() : null);
    }

    private Class<?> load(String name) {
        try {
            return ClassUtils.forName(name, classLoader);
        } catch (ClassNotFoundException | LinkageError e) {
            throw new EventSerializationException(
                    "The event was stored as " + name + ", a class that is no longer there", e);
        }
    }
}
