package dev.eda.cqrs.model;

import static java.util.Objects.requireNonNull;

import dev.eda.EdaConfigurationException;
import dev.eda.EventEnvelope;
import dev.eda.codec.EventClass;
import dev.eda.cqrs.CommandHandler;
import dev.eda.cqrs.CommandRejected;
import dev.eda.cqrs.SagaContext;
import dev.eda.listener.BeanMethod;
import dev.eda.listener.PayloadType;
import dev.eda.listener.Results;
import dev.eda.listener.RetryAnnotations;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;

/** An annotated method, and how it is called. */
public final class Handler {

    /** A way to call the method. */
    @FunctionalInterface
    public interface Call {
        @Nullable
        Object with(@Nullable Object[] arguments) throws Exception;
    }

    private static final Set<Class<?>> GIVEN = Set.of(EventEnvelope.class, SagaContext.class, CommandRejected.class);

    private final Class<?> owner;
    private final Method method;
    private final List<MethodParameter> others;
    private final @Nullable PayloadType message;
    private final Beans beans;

    Handler(Class<?> owner, Method method, boolean takesMessage, Beans beans) {
        this.owner = owner;
        this.method = method;
        this.beans = beans;
        require(
                !takesMessage
                        || (method.getParameterCount() > 0
                                && !EventClass.membersOf(method.getParameterTypes()[0])
                                        .isEmpty()),
                "Its first parameter must be of a class with @EdaCommand, @EdaQuery or @EdaEvent");
        this.message = takesMessage ? new PayloadType(ResolvableType.forMethodParameter(method, 0, owner)) : null;
        this.others = IntStream.range(takesMessage ? 1 : 0, method.getParameterCount())
                .mapToObj(index -> new MethodParameter(method, index))
                .toList();
        ReflectionUtils.makeAccessible(method);
    }

    /** In an order that is the same in every run. */
    public static List<Method> methods(Class<?> owner, Class<? extends Annotation> mark) {
        refuseCompanions(owner, mark);
        List<Method> found = MethodIntrospector.selectMethods(owner, (ReflectionUtils.MethodFilter)
                        method -> AnnotatedElementUtils.hasAnnotation(method, mark))
                .stream()
                .sorted(Comparator.comparing(Method::toString))
                .toList();
        found.forEach(method -> refuseAsync(owner, method));
        if (mark == CommandHandler.class) {
            found.forEach(method -> refuseRetries(owner, method));
        }
        return found;
    }

    private static void refuseRetries(Class<?> owner, Method method) {
        if (RetryAnnotations.isRetried(method, owner)) {
            throw new EdaConfigurationException(
                    "The handler " + BeanMethod.describe(owner, method) + " can't be used.",
                    RetryAnnotations.REMEDY + ".");
        }
    }

    private static void refuseAsync(Class<?> owner, Method method) {
        if (Results.isAsync(method, owner)) {
            throw new EdaConfigurationException(
                    "The handler " + BeanMethod.describe(owner, method) + " would run outside its transaction.",
                    "Remove @Async from it and from its class.");
        }
    }

    /** To Java, the methods of a Kotlin companion object belong to another class, where they would go unnoticed. */
    private static void refuseCompanions(Class<?> owner, Class<? extends Annotation> mark) {
        Field companion = KotlinDetector.isKotlinType(owner) ? ReflectionUtils.findField(owner, "Companion") : null;
        for (Method method : companion == null ? List.<Method>of() : methods(companion.getType(), mark)) {
            Method twin = ReflectionUtils.findMethod(owner, method.getName(), method.getParameterTypes());
            if (twin == null || !Modifier.isStatic(twin.getModifiers())) {
                throw new EdaConfigurationException(
                        "The handler " + BeanMethod.describe(owner, method) + " is in a companion object.",
                        "Add @JvmStatic.");
            }
        }
    }

    /** Those that take a message. */
    public static List<Handler> all(Class<?> owner, Class<? extends Annotation> mark, Beans beans) {
        return methods(owner, mark).stream()
                .map(method -> new Handler(owner, method, true, beans))
                .toList();
    }

    /** By each type that they take, former ones too. */
    static Map<String, Handler> byType(List<Handler> handlers) {
        Map<String, Handler> byType = new HashMap<>();
        for (Handler handler : handlers) {
            handler.messages().stream()
                    .flatMap(type -> Stream.concat(Stream.of(type.type()), type.aliases().stream()))
                    .forEach(type -> handler.refuseRival(type, byType.put(type, handler)));
        }
        return byType;
    }

    /** What they take, by type. */
    static List<EventClass> messagesOf(Collection<Handler> handlers) {
        return handlers.stream()
                .flatMap(handler -> handler.messages().stream())
                .distinct()
                .sorted(Comparator.comparing(EventClass::type))
                .toList();
    }

    public void refuseRival(String type, @Nullable Object rival) {
        if (rival != null) {
            throw new EdaConfigurationException(
                    "There are two handlers for '" + type + "': " + this + " and " + rival + ".", "Keep one.");
        }
    }

    public void require(boolean condition, String remedy) {
        if (!condition) {
            throw new EdaConfigurationException("The handler " + this + " can't be used.", remedy + ".");
        }
    }

    public Method method() {
        return method;
    }

    <A extends Annotation> A annotation(Class<A> type) {
        return requireNonNull(AnnotatedElementUtils.findMergedAnnotation(method, type));
    }

    /** Several if it takes a sealed type. */
    public List<EventClass> messages() {
        return EventClass.membersOf(method.getParameterTypes()[0]);
    }

    Map<String, String> renamedTypes() {
        return requireNonNull(message).renamedTypes();
    }

    public Object read(EventEnvelope envelope) {
        return requireNonNull(message).read(envelope);
    }

    boolean isStatic() {
        return Modifier.isStatic(method.getModifiers());
    }

    public boolean takesBeans() {
        return !beanParameters().isEmpty();
    }

    public List<MethodParameter> beanParameters() {
        return others.stream()
                .filter(parameter -> !GIVEN.contains(parameter.getParameterType()))
                .toList();
    }

    /**
     * Calls it, and throws what it throws.
     *
     * @param first its message, if it takes one
     * @param given what its other parameters may ask for
     */
    public @Nullable Object call(Call call, @Nullable Object first, Object... given) {
        @Nullable Object[] arguments = new Object[method.getParameterCount()];
        if (message != null) {
            arguments[0] = first;
        }
        for (MethodParameter parameter : others) {
            arguments[parameter.getParameterIndex()] = Stream.of(given)
                    .filter(value -> GIVEN.contains(parameter.getParameterType())
                            && parameter.getParameterType().isInstance(value))
                    .findFirst()
                    .orElseGet(() -> beans.resolve(parameter));
        }
        try {
            return Results.await(call.with(arguments));
        } catch (Exception e) {
            ReflectionUtils.rethrowRuntimeException(
                    e instanceof InvocationTargetException wrapper ? wrapper.getTargetException() : e);
            throw new UndeclaredThrowableException(e);
        }
    }

    /** Calls it on an aggregate or a saga, which is made first if there is none and the method needs one. */
    @Nullable
    Object callOn(@Nullable Object state, @Nullable Object first, Object... given) {
        Object target = target(state);
        return call(arguments -> method.invoke(target, arguments), first, given);
    }

    /** The same, and returns the next state: what it returns, or else its instance. */
    Object advance(@Nullable Object state, @Nullable Object first, Object... given) {
        Object target = target(state);
        Object result = callOn(target, first, given);
        Object next = method.getReturnType() == void.class ? target : result;
        Assert.state(next != null, () -> this + " has returned null instead of the next state");
        return next;
    }

    /** For one that {@link #advance} will call. */
    void requireAdvances() {
        require(
                owner.isAssignableFrom(method.getReturnType()) || (method.getReturnType() == void.class && !isStatic()),
                "Return the next " + owner.getSimpleName() + ", or make it a void instance method");
    }

    /** For one that will be called where there is no state. */
    void requireCanBegin() {
        require(isStatic() || canBeMade(), "Make it static, or give the class a constructor without parameters");
    }

    private boolean canBeMade() {
        return Stream.of(owner.getDeclaredConstructors()).anyMatch(constructor -> constructor.getParameterCount() == 0);
    }

    private @Nullable Object target(@Nullable Object state) {
        if (state != null || isStatic()) {
            return state;
        }
        requireCanBegin();
        return BeanUtils.instantiateClass(owner);
    }

    /** What a handler has returned, as a list. */
    public static List<Object> listOf(@Nullable Object result) {
        if (result instanceof Stream<?> stream) {
            try (stream) {
                return List.copyOf(stream.toList());
            }
        }
        if (result instanceof Optional<?> optional) {
            return listOf(optional.orElse(null));
        }
        if (result instanceof Collection<?> many) {
            return List.copyOf(many);
        }
        return result instanceof Object[] many ? List.of(many) : result == null ? List.of() : List.of(result);
    }

    @Override
    public String toString() {
        return BeanMethod.describe(owner, method);
    }
}
