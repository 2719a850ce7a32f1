package dev.eda.listener;

import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.Method;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.Assert;

/** What a listener method returns. An event is acknowledged only once that is complete. */
public final class Results {

    private Results() {}

    /** Whether a call returns before the method has run. */
    public static boolean isAsync(Method method, Class<?> type) {
        return AnnotatedElementUtils.hasAnnotation(method, Async.class)
                || AnnotatedElementUtils.hasAnnotation(type, Async.class);
    }

    /** Throws {@link IllegalArgumentException}, with the remedy, if the method's result can't be waited for. */
    public static void checkAwaitable(Method method) {
        Assert.isTrue(
                !KotlinDetector.isSuspendingFunction(method),
                "It can't be a suspend function. Wrap its body in runBlocking");
        Assert.isTrue(
                !isDeferred(method.getReturnType()),
                "Its result would run later or never. Block on it, or return a CompletableFuture, which is awaited");
    }

    /** Returns a future's value or throws its exception, and returns anything else as it is. */
    public static @Nullable Object await(@Nullable Object result) throws Exception {
        if (result == null) {
            return null;
        }
        Object awaited = result instanceof CompletionStage<?> stage ? stage.toCompletableFuture() : result;
        if (awaited instanceof Future<?> future) {
            try {
                return future.get();
            } catch (ExecutionException e) {
                throw BeanMethod.rethrow(requireNonNullElse(e.getCause(), e));
            } catch (InterruptedException e) {
                // Its work would otherwise go on beside the retry.
                future.cancel(true);
                throw e;
            }
        }
        if (isDeferred(result.getClass())) {
            throw new IllegalStateException(
                    "The listener returned a " + result.getClass().getName() + ", which can't be awaited");
        }
        return result;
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
}
