package dev.eda.jpa;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.Payload;
import dev.eda.codec.EventClass;
import dev.eda.codec.Payloads;
import dev.eda.jpa.DurableMethod.PayloadDeclaration;
import dev.eda.listener.PayloadType;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.PayloadApplicationEvent;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** Converts between Spring's event objects and envelopes. */
final class StoredEvents {

    /** A payload must be an object, so an event that is plain text or a number is stored in this field. */
    private static final String VALUE = "value";

    private final @Nullable ClassLoader classLoader;
    private final Payloads payloads;
    private final Map<Class<?>, PayloadType> readers = new ConcurrentHashMap<>();

    StoredEvents(@Nullable ClassLoader classLoader, Payloads payloads) {
        this.classLoader = classLoader;
        this.payloads = payloads;
    }

    /** From now on, an event of these types is refused unless it would be read back as it is. */
    void expect(List<PayloadDeclaration> declared, String destination) {
        declared.forEach(declaration -> payloads.expectReader(declaration.type(), destination));
    }

    EventEnvelope write(String destination, Object event) {
        Class<?> type = event instanceof Enum<?> constant ? constant.getDeclaringClass() : event.getClass();
        EventClass named = EventClass.of(type);

        EventEnvelope.Builder builder = EventEnvelope.builder(
                        destination, named == null ? type.getName() : named.type())
                .payload(BeanUtils.isSimpleValueType(type) ? wrapped(event) : payloads.capture(event));
        if (named != null) {
            builder.key(named.keyOf(event)).version(named.version()).header(EventClass.CLASS_HEADER, type.getName());
        }
        return builder.build();
    }

    private Payload wrapped(Object value) {
        String json = new String(payloads.write(value, true), UTF_8);
        return payloads.ofJson(("{\"" + VALUE + "\":" + json + "}").getBytes(UTF_8));
    }

    ApplicationEvent read(EventEnvelope envelope, List<PayloadDeclaration> declared) {
        for (PayloadDeclaration declaration : declared) {
            if (declaration.reader().hasMember(envelope.eventType())) {
                return asEvent(declaration.reader().read(envelope), declaration);
            }
        }
        // The header finds the class for a listener whose parameter, an open interface say, doesn't lead to it.
        Class<?> type = load(envelope.header(EventClass.CLASS_HEADER).orElse(envelope.eventType()));
        // The class is checked against the listener before anything of it is instantiated.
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
