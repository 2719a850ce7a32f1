package dev.eda.listener;

import static java.util.Objects.requireNonNullElse;

import dev.eda.DeliveryContext;
import dev.eda.EventEnvelope;
import dev.eda.spi.Listener;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.Assert;

/** Calls a listener method, and returns only when its work is done. */
final class MethodHandler implements Listener.Handler {

    private final BeanMethod method;
    private final Arguments arguments;

    MethodHandler(BeanMethod method, Arguments arguments) {
        this.method = method;
        this.arguments = arguments;
        refuseWhatCantBeAwaited(method.method(), method.type());
    }

    private static void refuseWhatCantBeAwaited(Method method, Class<?> type) {
        Assert.isTrue(
                !AnnotatedElementUtils.hasAnnotation(method, Async.class)
                        && !AnnotatedElementUtils.hasAnnotation(type, Async.class),
                "Remove @Async: the event would be acknowledged before it is handled. To run listeners in the"
                        + " background, set eda.provider=executor or add eda-jdbc");
        Assert.isTrue(
                !KotlinDetector.isSuspendingFunction(method) && !isDeferred(method.getReturnType()),
                "Its result would run later or never. Block on it, or return a CompletableFuture, which is awaited");
    }

    private static boolean isDeferred(Class<?> type) {
        if (type == void.class || Future.class.isAssignableFrom(type) || CompletionStage.class.isAssignableFrom(type)) {
            return false;
        }
        return Flow.Publisher.class.isAssignableFrom(type)
                || Callable.class.isAssignableFrom(type)
                || type.getName().startsWith("org.springframework.web.context.request.async.")
                || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null;
    }

    @Override
    public void handle(List<EventEnvelope> events, DeliveryContext context) throws Exception {
        Object result = method.invoke(arguments.resolve(events, context));
        if (result != null) {
            awaitResult(result);
        }
    }

    private void awaitResult(Object result) throws Exception {
        try {
            if (result instanceof CompletionStage<?> stage) {
                stage.toCompletableFuture().get();
            } else if (result instanceof Future<?> future) {
                future.get();
            } else {
                Assert.state(
                        !isDeferred(result.getClass()),
                        () -> this + " returned a " + result.getClass().getName() + ", which can't be awaited");
            }
        } catch (ExecutionException e) {
            throw BeanMethod.rethrow(requireNonNullElse(e.getCause(), e));
        }
    }

    String name() {
        return method.method().getName();
    }

    @Override
    public String toString() {
        return BeanMethod.describe(method.type(), method.method());
    }
}
