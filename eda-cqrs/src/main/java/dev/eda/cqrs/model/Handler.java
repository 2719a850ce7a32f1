package dev.eda.cqrs.model;

import static java.util.Objects.requireNonNull;

import dev.eda.EdaConfigurationException;
import dev.eda.EventEnvelope;
import dev.eda.codec.EventClass;
import dev.eda.cqrs.CommandHandler;
import dev.eda.cqrs.CommandRejected;
import dev.eda.cqrs.DeadlineHandler;
import dev.eda.cqrs.ResetHandler;
import dev.eda.cqrs.SagaContext;
import dev.eda.listener.BeanMethod;
import dev.eda.listener.PayloadType;
import dev.eda.listener.Results;
import dev.eda.listener.RetryAnnotations;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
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
import java.util.function.Function;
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
    private final Annotation annotation;
    private final @Nullable PayloadType message;
    private final List<MethodParameter> others;
    private final Function<MethodParameter, Object> beans;

    private Handler(Class<?> owner, Method method, Annotation annotation, Function<MethodParameter, Object> beans) {
        this.owner = owner;
        this.method = method;
        this.annotation = annotation;
        this.beans = beans;
        boolean takesMessage = !(annotation instanceof DeadlineHandler || annotation instanceof ResetHandler);
        require(
                !takesMessage || (method.getParameterCount() > 0 && !messages().isEmpty()),
                "Its first parameter must be of a class with @EdaCommand, @EdaQuery or @EdaEvent");
        require(
                !Results.isAsync(method, owner),
                "Remove @Async from it and from its class, or it would run outside its transaction");
        require(
                !(annotation instanceof CommandHandler && RetryAnnotations.isRetried(method, owner)),
                RetryAnnotations.REMEDY);
        this.message = takesMessage ? new PayloadType(ResolvableType.forMethodParameter(method, 0, owner)) : null;
        this.others = IntStream.range(takesMessage ? 1 : 0, method.getParameterCount())
                .mapToObj(index -> new MethodParameter(method, index))
                .toList();
        ReflectionUtils.makeAccessible(method);
    }

    /**
     * The methods with that annotation, in an order that is the same in every run.
     *
     * @param beans supplies the parameters that ask for a bean
     */
    public static List<Handler> all(
            Class<?> owner, Class<? extends Annotation> mark, Function<MethodParameter, Object> beans) {
        // To Java, the methods of a Kotlin companion object belong to another class, where they would go unnoticed.
        Field companion = KotlinDetector.isKotlinType(owner) ? ReflectionUtils.findField(owner, "Companion") : null;
        if (companion != null) {
            all(companion.getType(), mark, beans).forEach(handler -> handler.requireStaticTwinIn(owner));
        }
        MethodIntrospector.MetadataLookup<Annotation> lookup =
                method -> AnnotatedElementUtils.findMergedAnnotation(method, mark);
        return MethodIntrospector.selectMethods(owner, lookup).entrySet().stream()
                .sorted(Map.Entry.comparingByKey(Comparator.comparing(Method::toString)))
                .map(found -> new Handler(owner, found.getKey(), found.getValue(), beans))
                .toList();
    }

    private void requireStaticTwinIn(Class<?> type) {
        Method twin = ReflectionUtils.findMethod(type, method.getName(), method.getParameterTypes());
        require(
                twin != null && Modifier.isStatic(twin.getModifiers()),
                "Add @JvmStatic, since it is in a companion object");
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

    /** From each alias of these classes to its present type. */
    public static Map<String, String> renamedTypes(List<EventClass> classes) {
        Map<String, String> renamed = new HashMap<>();
        classes.forEach(event -> event.aliases().forEach(alias -> renamed.put(alias, event.type())));
        return renamed;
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
        return type.cast(annotation);
    }

    /** Several if it takes a sealed type. */
    public List<EventClass> messages() {
        return EventClass.membersOf(method.getParameterTypes()[0]);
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
     * @param given the envelope of its message first, if it takes one, and whatever else its parameters may ask for
     */
    public @Nullable Object call(Call call, Object... given) {
        @Nullable Object[] arguments = new Object[method.getParameterCount()];
        if (message != null) {
            arguments[0] = message.read((EventEnvelope) given[0]);
        }
        for (MethodParameter parameter : others) {
            Class<?> type = parameter.getParameterType();
            arguments[parameter.getParameterIndex()] = Stream.of(given)
                    .filter(value -> GIVEN.contains(type) && type.isInstance(value))
                    .findFirst()
                    .orElseGet(() -> beans.apply(parameter));
        }
        try {
            return Results.await(call.with(arguments));
        } catch (Exception e) {
            throw e instanceof RuntimeException unchecked ? unchecked : new UndeclaredThrowableException(e);
        }
    }

    /** Calls it on an aggregate or a saga, which is made first if there is none and the method needs one. */
    @Nullable
    Object callOn(@Nullable Object state, Object... given) {
        Object target = target(state);
        return call(arguments -> ReflectionUtils.invokeMethod(method, target, arguments), given);
    }

    /** The same, and returns the next state: what it returns, or else its instance. */
    Object advance(@Nullable Object state, Object... given) {
        Object target = target(state);
        Object result = callOn(target, given);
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
        boolean canBeMade = Stream.of(owner.getDeclaredConstructors()).anyMatch(each -> each.getParameterCount() == 0);
        require(isStatic() || canBeMade, "Make it static, or give the class a constructor without parameters");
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
