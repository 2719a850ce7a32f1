package dev.eda.deliver;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Pages through several lists, one after the other. A cursor is a list's number and a position in it. */
public final class PageTokens {

    private static final Pattern CURSOR = Pattern.compile("(\\d{1,4})-(\\d{1,18})");

    @FunctionalInterface
    public interface Reader<S, T> {
        List<T> read(S source, long after, int max);
    }

    private PageTokens() {}

    public static <S, T, R> List<R> page(
            List<S> sources,
            @Nullable String cursor,
            int max,
            Reader<S, T> reader,
            ToLongFunction<T> positionOf,
            BiFunction<T, String, R> withCursor) {
        Matcher start = CURSOR.matcher(requireNonNullElse(cursor, "0-0"));
        Assert.isTrue(start.matches(), "'after' must be the 'next' of an earlier page");
        List<R> page = new ArrayList<>();
        long after = Long.parseLong(start.group(2));
        for (int i = Integer.parseInt(start.group(1)); i < sources.size() && page.size() < max; ) {
            List<T> items = reader.read(sources.get(i), after, max - page.size());
            for (T item : items) {
                after = positionOf.applyAsLong(item);
                page.add(withCursor.apply(item, i + "-" + after));
            }
            // A list may stop short of what was asked for, when its items are large.
            if (items.isEmpty()) {
                i++;
                after = 0;
            }
        }
        return page;
    }
}
