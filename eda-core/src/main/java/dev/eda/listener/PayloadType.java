package dev.eda.listener;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.codec.EventClass;
import dev.eda.codec.EventClasses;
import dev.eda.spi.EventPattern;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;

/** The declared type of a payload parameter, and the event classes that it stands for. */
public final class PayloadType {

    private final Class<?> raw;
    private final Type declared;
    private final @Nullable EventClass own;
    private final Map<String, EventClass> members = new LinkedHashMap<>();
    private final Map<String, EventClass> implementations = new HashMap<>();

    public PayloadType(ResolvableType type) {
        this(type, List::of);
    }

    /** An interface or abstract class that isn't sealed is read as whichever of the known classes has the event's type. */
    PayloadType(ResolvableType type, EventClasses known) {
        raw = type.toClass();
        own = EventClass.of(raw);
        declared = type.hasGenerics() ? type.getType() : raw;
        for (EventClass member : EventClass.membersOf(raw)) {
            EventClass twin = members.put(member.type(), member);
            Assert.isNull(twin, () -> "Two members of " + raw.getName() + " have the type '" + member.type() + "'");
        }
        if (Modifier.isAbstract(raw.getModifiers()) && !raw.isSealed()) {
            known.all().stream()
                    .filter(event -> raw.isAssignableFrom(event.javaClass()))
                    .forEach(event -> implementations.put(event.type(), event));
        }
        implementations.putAll(members);
    }

    /** Infers the patterns if none are named. A sealed type narrows named ones to its members. */
    List<EventPattern> patterns(List<EventPattern> named) {
        boolean standsForMembers = Modifier.isAbstract(raw.getModifiers()) && !members.isEmpty();
        if (!named.isEmpty() && !standsForMembers) {
            return named;
        }
        List<EventPattern> patterns = members.keySet().stream()
                .filter(type -> named.isEmpty() || named.stream().anyMatch(pattern -> pattern.matches(type)))
                .map(EventPattern::literal)
                .toList();
        Assert.isTrue(
                named.isEmpty() || !patterns.isEmpty(),
                () -> "Its patterns match no member of " + raw.getName() + ", whose types are " + members.keySet());
        return patterns;
    }

    public Map<String, String> renamedTypes() {
        Map<String, String> renamed = new HashMap<>();
        members.forEach((type, member) -> member.aliases().forEach(alias -> {
            String other = renamed.put(alias, type);
            Assert.isTrue(
                    other == null || other.equals(type),
                    () -> "Two members of " + raw.getName() + " have the alias '" + alias + "'");
        }));
        return renamed;
    }

    Class<?> raw() {
        return raw;
    }

    Set<Class<?>> eventClasses() {
        return members.values().stream().map(EventClass::javaClass).collect(Collectors.toUnmodifiableSet());
    }

    public boolean hasMember(String eventType) {
        return members.containsKey(eventType);
    }

    public Object read(EventEnvelope event) {
        EventClass member =
                own != null && own.type().equals(event.eventType()) ? own : implementations.get(event.eventType());
        if (member == null) {
            return event.rawPayload().as(declared);
        }
        if (event.version() != member.version()) {
            throw wrongVersion(event, member);
        }
        Class<?> actual = member.classOf(event);
        return event.rawPayload().as(actual != raw && raw.isAssignableFrom(actual) ? actual : declared);
    }

    /** Reading another version would quietly leave fields empty. */
    private static RuntimeException wrongVersion(EventEnvelope event, EventClass member) {
        String mismatch = "The event is version " + event.version() + " of '" + member.type() + "', and "
                + member.javaClass().getName() + " is version " + member.version();
        // A newer event is worth retrying: during a rollout, an instance that knows it will take over.
        return event.version() < member.version()
                ? new EventSerializationException(mismatch + ". Add an Upcaster bean from version " + event.version())
                : new IllegalStateException(mismatch);
    }
}
