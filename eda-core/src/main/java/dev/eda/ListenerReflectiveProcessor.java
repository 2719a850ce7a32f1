package dev.eda;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.aot.hint.annotation.ReflectiveProcessor;
import org.springframework.core.ResolvableType;

/** Keeps listener methods and their payload classes reachable in a native image. */
final class ListenerReflectiveProcessor implements ReflectiveProcessor {

    private final BindingReflectionHintsRegistrar bindings = new BindingReflectionHintsRegistrar();

    @Override
    public void registerReflectionHints(ReflectionHints hints, AnnotatedElement element) {
        if (element instanceof Method method) {
            hints.registerMethod(method, ExecutableMode.INVOKE);
            for (int i = 0; i < method.getParameterCount(); i++) {
                register(hints, ResolvableType.forMethodParameter(method, i), new HashSet<>());
            }
        } else if (element instanceof Class<?> eventClass) {
            register(hints, ResolvableType.forClass(eventClass), new HashSet<>());
        }
    }

    private void register(ReflectionHints hints, ResolvableType type, Set<Class<?>> seen) {
        if (seen.add(type.toClass())) {
            bindings.registerReflectionHints(hints, type.getType());
            Arrays.stream(type.getGenerics()).forEach(generic -> register(hints, generic, seen));
            if (type.toClass().isSealed()) {
                Arrays.stream(type.toClass().getPermittedSubclasses())
                        .forEach(member -> register(hints, ResolvableType.forClass(member), seen));
            }
        }
    }
}
