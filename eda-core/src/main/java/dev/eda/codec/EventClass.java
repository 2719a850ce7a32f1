package dev.eda.codec;

import dev.eda.EdaEvent;
import dev.eda.EventEnvelope;
import dev.eda.EventKey;
import dev.eda.MessageKey;
import dev.eda.Names;
import java.lang.reflect.Modifier;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/** What an {@link EdaEvent} class says about its events. */
public final class EventClass {

    /** The header that names an event's Java class, where the event's type alone doesn't lead to it. */
    public static final String CLASS_HEADER = "x-event-class";

    private static final String KOTLIN_MODULE = "tools.jackson.module.kotlin.KotlinModule";

    private static final ClassValue<Optional<EventClass>> KNOWN = new ClassValue<>() {
        @Override
        protected Optional<EventClass> computeValue(Class<?> type) {
            EdaEvent annotation = AnnotatedElementUtils.getMergedAnnotation(type, EdaEvent.class);
            if (annotation != null) {
                return Optional.of(new EventClass(type, annotation));
            }
            return Optional.ofNullable(type.getSuperclass()).flatMap(KNOWN::get);
        }
    };

    private final Class<?> javaClass;
    private final String type;
    private final EventEnvelope prototype;
    private final List<String> aliases;
    private final int version;
    private final @Nullable KeyReader keyReader;

    private EventClass(Class<?> javaClass, EdaEvent annotation) {
        String where = " in the @EdaEvent of " + javaClass.getName();
        this.javaClass = javaClass;
        this.type = Names.check("type" + where, annotation.type());
        this.prototype = EventEnvelope.builder(Names.check("destination" + where, annotation.destination()), type)
                .build();
        this.aliases = List.of(annotation.aliases());
        aliases.forEach(alias -> Names.check("alias" + where, alias));
        this.version = annotation.version();
        Assert.isTrue(version >= 1, () -> "The version" + where + " must be 1 or more");
        this.keyReader = KeyReader.find(javaClass, EventKey.class);
        Assert.isTrue(
                !KotlinDetector.isKotlinType(javaClass)
                        || ClassUtils.isPresent(KOTLIN_MODULE, javaClass.getClassLoader()),
                () -> "Add tools.jackson.module:jackson-module-kotlin, without which the Kotlin class "
                        + javaClass.getName() + " may not be read back as it was published");
    }

    /** Describes the class or its nearest superclass that has {@link EdaEvent}, or returns null if there is none. */
    public static @Nullable EventClass of(Class<?> type) {
        return KNOWN.get(type).orElse(null);
    }

    /**
     * The classes without {@link EdaEvent} that a declared type stands for, as they are stored for Spring's listeners: under
     * their own names.
     */
    public static List<EventClass> unannotatedMembersOf(Class<?> type, String destination) {
        return SealedTypes.membersOf(type)
                .filter(member -> of(member) == null
                        && Fields.isApplicationClass(member)
                        && !Modifier.isAbstract(member.getModifiers()))
                .map(member -> new EventClass(
                        member,
                        AnnotationUtils.synthesizeAnnotation(
                                Map.of("type", member.getName(), "destination", destination), EdaEvent.class, member)))
                .toList();
    }

    /** The event classes that a declared type stands for: itself, and the members of a sealed type. */
    public static List<EventClass> membersOf(Class<?> type) {
        Set<EventClass> members = new LinkedHashSet<>();
        EventClass own = of(type);
        if (own != null) {
            members.add(own);
        }
        Class<?> unannotated = null;
        for (Class<?> member : type.isSealed() ? type.getPermittedSubclasses() : new Class<?>[0]) {
            List<EventClass> found = membersOf(member);
            unannotated = found.isEmpty() ? member : unannotated;
            members.addAll(found);
        }
        if (own == null && unannotated != null && !members.isEmpty()) {
            throw new IllegalArgumentException(
                    unannotated.getName() + " has no @EdaEvent, unlike other members of " + type.getName());
        }
        return List.copyOf(members);
    }

    public Class<?> javaClass() {
        return javaClass;
    }

    public String type() {
        return type;
    }

    public String destination() {
        return prototype.destination();
    }

    /** Starts an envelope with this class's destination and type. */
    public EventEnvelope.Builder newEnvelope() {
        return prototype.newBuilder();
    }

    /** The headers that say which class an event is of. It needs none unless it is of a subclass. */
    public Map<String, String> headersOf(Object event) {
        Class<?> actual = event.getClass() == javaClass ? javaClass : FieldComparison.namedClassOf(event.getClass());
        return actual == javaClass ? Map.of() : Map.of(CLASS_HEADER, actual.getName());
    }

    /** The subclass that was published, if this application has it, and otherwise this class. */
    public Class<?> classOf(EventEnvelope event) {
        String name = Modifier.isFinal(javaClass.getModifiers())
                ? null
                : event.headers().get(CLASS_HEADER);
        if (name == null) {
            return javaClass;
        }
        try {
            // The class isn't initialized, and is used only if it is this very event's subclass.
            Class<?> named = Class.forName(name, false, javaClass.getClassLoader());
            return javaClass.isAssignableFrom(named) && equals(of(named)) ? named : javaClass;
        } catch (ClassNotFoundException | LinkageError e) {
            return javaClass;
        }
    }

    public List<String> aliases() {
        return aliases;
    }

    /** Whether this is or was its type. */
    boolean answersTo(String name) {
        return type.equals(name) || aliases.contains(name);
    }

    public int version() {
        return version;
    }

    public boolean hasKey() {
        return keyReader != null;
    }

    public @Nullable MessageKey keyOf(Object event) {
        return keyReader == null ? null : keyReader.read(event);
    }
}
