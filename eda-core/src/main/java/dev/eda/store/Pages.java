package dev.eda.store;

import java.util.List;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Reads rows page by page, each only when it is asked for, until one is empty. */
public final class Pages {

    private Pages() {}

    /** In the order of the rows' ids. */
    public static <T> Stream<List<T>> of(long afterId, LongFunction<List<T>> pageAfter, ToLongFunction<T> idOf) {
        return of(pageAfter.apply(afterId), last -> pageAfter.apply(idOf.applyAsLong(last)));
    }

    /** The rows of all pages. */
    public static <T> Stream<T> flatten(List<T> first, Function<T, List<T>> pageAfter) {
        return of(first, pageAfter).flatMap(List::stream);
    }

    private static <T> Stream<List<T>> of(List<T> first, Function<T, List<T>> pageAfter) {
        return Stream.iterate(first, page -> !page.isEmpty(), page -> pageAfter.apply(page.get(page.size() - 1)));
    }
}
