package dev.eda.codec;

import dev.eda.EventKey;
import dev.eda.MessageKey;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Reads a member of a message's class as a key, such as the one that carries {@link EventKey}. */
public final class KeyReader {

    private static final ClassValue<Function<Object, String>> AS_TEXT = new ClassValue<>() {
        @Override
        protected Function<Object, String> computeValue(Class<?> type) {
            // A record's generated toString, which is final, holds its class name, so a rename would change every key.
            if (type.isRecord()
                    && (type.getRecordComponents().length == 1
                            || Modifier.isFinal(
                                    ClassUtils.getMethod(type, "toString").getModifiers()))) {
                return joinedComponents(type);
            }
            Assert.isTrue(
                    ClassUtils.getMethod(type, "toString").getDeclaringClass() != Object.class,
                    () -> type.getTypeName() + " has no toString of its own, so equal keys would differ");
            return Enum.class.isAssignableFrom(type) ? value -> ((Enum<?>) value).name() : Object::toString;
        }
    };

    private final Member member;

    private KeyReader(Member member) {
        this.member = member;
    }

    /** Returns a reader of the field with that name. */
    public static KeyReader named(Class<?> type, String name) {
        Field field = ReflectionUtils.findField(type, name);
        Assert.isTrue(field != null, () -> type.getName() + " has no property '" + name + "'");
        ReflectionUtils.makeAccessible(field);
        return new KeyReader(field);
    }

    public static @Nullable KeyReader find(Class<?> type, Class<? extends Annotation> mark) {
        String marker = "@" + mark.getSimpleName();
        // Members are collected by name, because the annotation on a record component lands on both its field and its
        // accessor.
        Map<String, Member> marked = new TreeMap<>();
        for (Method method : ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS)) {
            if (AnnotatedElementUtils.hasAnnotation(method, mark)) {
                Assert.isTrue(
                        method.getParameterCount() == 0, () -> "The " + marker + " " + method + " takes parameters");
                ReflectionUtils.makeAccessible(method);
                marked.put(method.getName(), method);
            }
        }
        ReflectionUtils.doWithFields(
                type,
                field -> {
                    ReflectionUtils.makeAccessible(field);
                    marked.putIfAbsent(field.getName(), field);
                },
                field -> field.isAnnotationPresent(mark));
        Assert.isTrue(
                marked.size() <= 1, () -> type.getName() + " has more than one " + marker + ": " + marked.keySet());
        return marked.values().stream().findFirst().map(KeyReader::new).orElse(null);
    }

    public boolean isNull(Object event) {
        return valueIn(event) == null;
    }

    private @Nullable Object valueIn(Object event) {
        return member instanceof Method method
                ? ReflectionUtils.invokeMethod(method, event)
                : ReflectionUtils.getField((Field) member, event);
    }

    public MessageKey read(Object event) {
        Object value = valueIn(event);
        try {
            return value instanceof MessageKey key ? key : MessageKey.of(text(value));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "Bad " + (((AnnotatedElement) member).isAnnotationPresent(EventKey.class) ? "@EventKey " : "key ")
                            + event.getClass().getName() + "." + member.getName() + ": " + e.getMessage(),
                    e);
        }
    }

    String readSubject(Object owner) {
        Object value = valueIn(owner);
        Assert.notNull(
                value, () -> "The @DataSubject " + owner.getClass().getName() + "." + member.getName() + " is null");
        return value instanceof MessageKey key ? key.partitionKey() : text(value);
    }

    private static Function<Object, String> joinedComponents(Class<?> type) {
        List<Method> accessors = Arrays.stream(type.getRecordComponents())
                .map(RecordComponent::getAccessor)
                .toList();
        accessors.forEach(ReflectionUtils::makeAccessible);
        if (accessors.size() == 1) {
            return key -> text(ReflectionUtils.invokeMethod(accessors.get(0), key));
        }
        return key -> accessors.stream()
                .map(accessor -> text(ReflectionUtils.invokeMethod(accessor, key)))
                .map(part -> part.replace("\\", "\\\\").replace(":", "\\:"))
                .collect(Collectors.joining(":"));
    }

    /** A value as the text of a key. */
    public static String text(@Nullable Object value) {
        Assert.notNull(value, "The key must not be null");
        return value instanceof String text
                ? text
                : AS_TEXT.get(value.getClass()).apply(value);
    }
}
