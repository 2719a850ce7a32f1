package dev.eda.spi;

import dev.eda.spi.CharacterSet.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the text of an {@link EventPattern}. */
final class PatternParser {

    /** POSIX's named classes in the C locale, as pairs of first and last character. */
    private static final Map<String, String> CLASSES = Map.ofEntries(
            Map.entry("alnum", "09AZaz"),
            Map.entry("alpha", "AZaz"),
            Map.entry("blank", "\t\t  "),
            Map.entry("cntrl", "\0\37\177\177"),
            Map.entry("digit", "09"),
            Map.entry("graph", "!~"),
            Map.entry("lower", "az"),
            Map.entry("print", " ~"),
            Map.entry("punct", "!/:@[`{~"),
            Map.entry("space", "\t\r  "),
            Map.entry("upper", "AZ"),
            Map.entry("xdigit", "09AFaf"));

    private final String source;
    private int at;

    PatternParser(String source) {
        this.source = source;
    }

    /** Returns one set per character to match, and null for each star. */
    List<@Nullable CharacterSet> parse() {
        List<@Nullable CharacterSet> steps = new ArrayList<>();
        while (at < source.length()) {
            if (take("*")) {
                steps.add(null);
            } else if (take("?")) {
                steps.add(CharacterSet.ANY);
            } else {
                steps.add(take("[") ? bracket() : CharacterSet.of(character()));
            }
        }
        return steps;
    }

    private CharacterSet bracket() {
        boolean negated = take("!") || take("^");
        List<Range> ranges = new ArrayList<>();
        // A ] that comes first is an ordinary member.
        do {
            if (at == source.length()) {
                throw malformed("has a [ without a ]; write \\[ for the character itself");
            }
            if (take("[:")) {
                ranges.addAll(namedClass());
            } else {
                ranges.add(range());
            }
        } while (!take("]"));
        return new CharacterSet(List.copyOf(ranges), negated);
    }

    private Range range() {
        int first = character();
        boolean isRange = at + 1 < source.length() && !source.startsWith("-]", at) && take("-");
        int last = isRange ? character() : first;
        if (last < first) {
            throw malformed("has a range that runs backwards");
        }
        return new Range(first, last);
    }

    private List<Range> namedClass() {
        for (Map.Entry<String, String> named : CLASSES.entrySet()) {
            if (take(named.getKey() + ":]")) {
                String pairs = named.getValue();
                return IntStream.range(0, pairs.length() / 2)
                        .mapToObj(i -> new Range(pairs.charAt(2 * i), pairs.charAt(2 * i + 1)))
                        .toList();
            }
        }
        throw malformed("names an unknown character class");
    }

    private int character() {
        if (take("\\") && at == source.length()) {
            throw malformed("ends in a backslash");
        }
        int c = source.codePointAt(at);
        at += Character.charCount(c);
        return c;
    }

    private boolean take(String expected) {
        boolean found = source.startsWith(expected, at);
        if (found) {
            at += expected.length();
        }
        return found;
    }

    private IllegalArgumentException malformed(String how) {
        return new IllegalArgumentException("The pattern '" + source + "' " + how);
    }
}
