package dev.eda.listener;

import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.core.annotation.MergedAnnotations;

/** Finds the annotations that have a method called again, which can't work inside a transaction that EDA has opened. */
public final class RetryAnnotations {

    public static final String REMEDY = "Remove @Retryable from it and from its class: the retry would run in the"
            + " transaction that the first failure has spoilt. EDA tries again in a new one, as often as"
            + " @EdaListener's retries or eda.retries says";

    private static final List<String> NAMES = List.of(
            "org.springframework.resilience.annotation.Retryable", "org.springframework.retry.annotation.Retryable");

    private RetryAnnotations() {}

    public static boolean isRetried(Method method, Class<?> type) {
        return Stream.of(method, type)
                .map(element -> MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY))
                .anyMatch(annotations -> NAMES.stream().anyMatch(annotations::isPresent));
    }
}
