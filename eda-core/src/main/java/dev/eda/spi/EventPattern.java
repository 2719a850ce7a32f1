package dev.eda.spi;

import dev.eda.Names;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An {@code fnmatch} pattern with no flags, over code points. Matching takes at most the pattern's length times the
 * text's. What C would quietly treat as text or never match, such as an unclosed {@code [}, is refused.
 */
public final class EventPattern {

    private static final Pattern SPECIAL = Pattern.compile("[*?\\[\\\\\\p{javaWhitespace}]");

    private final String source;

    /** One per character, with null for a star. */
    private final List<@Nullable CharacterSet> steps;

    private EventPattern(String source) {
        this.source = source;
        this.steps = new PatternParser(source).parse();
    }

    /**
     * Parses a pattern. Space around it is ignored.
     *
     * @throws IllegalArgumentException if it is malformed
     */
    public static EventPattern of(String pattern) {
        String text = pattern.stripLeading();
        int end = text.stripTrailing().length();
        int backslashes = 0;
        while (backslashes < end && text.charAt(end - 1 - backslashes) == '\\') {
            backslashes++;
        }
        boolean endsInEscapedSpace = backslashes % 2 == 1 && end < text.length();
        String source = text.substring(0, endsInEscapedSpace ? end + 1 : end);
        // Escapes don't count towards the length, so that the longest type can be written as a pattern.
        Names.check("pattern", source.replaceAll("(?s)\\\\(.)", "$1"));
        return new EventPattern(source);
    }

    /** A pattern that matches only this type. */
    public static EventPattern literal(String eventType) {
        return new EventPattern(SPECIAL.matcher(eventType).replaceAll("\\\\$0"));
    }

    public boolean matches(String eventType) {
        int step = 0;
        int at = 0;
        // Only the last star ever needs to take more text: whatever an earlier one could take, it can too.
        int afterStar = -1;
        int starEnd = 0;
        while (at < eventType.length()) {
            int c = eventType.codePointAt(at);
            CharacterSet expected = step < steps.size() ? steps.get(step) : CharacterSet.NONE;
            if (expected == null) {
                afterStar = ++step;
                starEnd = at;
            } else if (expected.contains(c)) {
                step++;
                at += Character.charCount(c);
            } else if (afterStar >= 0) {
                step = afterStar;
                starEnd = eventType.offsetByCodePoints(starEnd, 1);
                at = starEnd;
            } else {
                return false;
            }
        }
        return steps.subList(step, steps.size()).stream().allMatch(Objects::isNull);
    }

    /** Whether some text matches both patterns. */
    public boolean overlaps(EventPattern other) {
        int mine = steps.size();
        int theirs = other.steps.size();
        // shared[i][j]: some text matches this pattern from step i on, and the other from step j on.
        boolean[][] shared = new boolean[mine + 2][theirs + 2];
        for (int i = mine; i >= 0; i--) {
            for (int j = theirs; j >= 0; j--) {
                CharacterSet a = i < mine ? steps.get(i) : CharacterSet.NONE;
                CharacterSet b = j < theirs ? other.steps.get(j) : CharacterSet.NONE;
                shared[i][j] = (a == null || b == null)
                        ? shared[i + 1][j] || shared[i][j + 1]
                        : (i == mine && j == theirs) || (shared[i + 1][j + 1] && a.intersects(b));
            }
        }
        return shared[0][0];
    }

    /** The pattern as {@link #of} reads it. */
    @Override
    public String toString() {
        return source;
    }
}
