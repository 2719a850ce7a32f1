package dev.eda.deliver;

import java.util.List;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Reads rows page by page, in the order of their ids. */
final class Pages {

    private Pages() {}

    /** Each page is read only when it is asked for. */
    static <T> Stream<List<T>> of(long afterId, LongFunction<List<T>> pageAfter, ToLongFunction<T> idOf) {
        return Stream.iterate(
                pageAfter.apply(afterId),
                page -> !page.isEmpty(),
                page -> pageAfter.apply(idOf.applyAsLong(page.get(page.size() - 1))));
    }
}
