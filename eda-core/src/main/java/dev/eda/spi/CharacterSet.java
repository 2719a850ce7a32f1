package dev.eda.spi;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The code points that one step of a pattern accepts. */
record CharacterSet(List<Range> ranges, boolean negated) {

    static final CharacterSet NONE = new CharacterSet(List.of(), false);
    static final CharacterSet ANY = new CharacterSet(List.of(), true);

    record Range(int first, int last) {}

    static CharacterSet of(int c) {
        return new CharacterSet(List.of(new Range(c, c)), false);
    }

    boolean contains(int c) {
        for (Range range : ranges) {
            if (range.first <= c && c <= range.last) {
                return !negated;
            }
        }
        return negated;
    }

    /** If two sets meet, their lowest common code point is 0 or lies at an edge of a range. */
    boolean intersects(CharacterSet other) {
        IntStream edges = Stream.concat(ranges.stream(), other.ranges.stream())
                .flatMapToInt(range -> IntStream.of(range.first, range.last + 1));
        return IntStream.concat(IntStream.of(0), edges).anyMatch(c -> contains(c) && other.contains(c));
    }
}
