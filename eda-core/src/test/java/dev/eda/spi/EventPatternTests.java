package dev.eda.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EventPatternTests {

    /** Each piece of a pattern, with the regular expression that means the same. */
    private static final Map<String, String> PIECES = new TreeMap<>(Map.of(
            "*", ".*", "?", ".", "a", "a", "b", "b", "😀", "😀", "\\*", "\\*", "[a-b]", "[ab]", "[!a]", "[^a]", "[*😀]",
            "[*😀]"));

    private static final List<String> LETTERS = List.of("a", "b", "*", "😀");

    @Provide
    Arbitrary<List<String>> patterns() {
        return Arbitraries.of(PIECES.keySet()).list().ofMinSize(1).ofMaxSize(3);
    }

    @Provide
    Arbitrary<String> awkwardTypes() {
        return Arbitraries.strings()
                .withChars("a*?[]\\! \u2003\u2028")
                .ofMaxLength(255)
                .filter(type -> !type.isBlank());
    }

    @Property(seed = "1", tries = 300)
    void matchesWhatARegularExpressionDoes(
            @ForAll("patterns") List<String> head, @ForAll("patterns") List<String> tail) {
        List<String> pieces = Stream.concat(head.stream(), tail.stream()).toList();
        List<String> texts = textsUpTo(5);
        assertThat(texts.stream().filter(parse(pieces)::matches).toList())
                .isEqualTo(texts.stream().filter(oracle(pieces)).toList());
    }

    @Property(seed = "2", tries = 300)
    void overlapsWhenSomeTextMatchesBoth(@ForAll("patterns") List<String> a, @ForAll("patterns") List<String> b) {
        assertThat(parse(a).overlaps(parse(b)))
                .isEqualTo(textsUpTo(5).stream().anyMatch(oracle(a).and(oracle(b))));
    }

    @Property(seed = "3")
    void aLiteralMatchesOnlyItsTypeEvenAfterBeingStoredAsText(@ForAll("awkwardTypes") String type) {
        EventPattern stored = EventPattern.of(EventPattern.literal(type).toString());
        assertThat(stored.matches(type)).isTrue();
        assertThat(stored.matches(type + "a")).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "order.*,order.line.added,true",
        "order.*,order,false",
        "order.*,Order.placed,false",
        "a.b,axb,false",
        "[]a],],true",
        "[a-],-,true",
        "[^a],b,true",
        "v[[:digit:]],v7,true",
        "'a\\\\ ',a\\,true",
        "' a ',a,true"
    })
    void followsFnmatch(String pattern, String type, boolean matches) {
        assertThat(EventPattern.of(pattern).matches(type)).isEqualTo(matches);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " ", "a[", "[]", "[z-a]", "a\\", "[[:word:]]", "a\nb"})
    void refusesAMalformedPattern(String pattern) {
        assertThatThrownBy(() -> EventPattern.of(pattern))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("pattern");
    }

    @Test
    @Timeout(value = 10, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void takesNoExponentialTime() {
        EventPattern stars = EventPattern.of("*a".repeat(120) + "b");
        assertThat(stars.matches("a".repeat(255))).isFalse();
        assertThat(stars.overlaps(EventPattern.of("*a".repeat(120) + "c"))).isFalse();
    }

    private static EventPattern parse(List<String> pieces) {
        return EventPattern.of(String.join("", pieces));
    }

    private static Predicate<String> oracle(List<String> pieces) {
        return Pattern.compile(pieces.stream().map(PIECES::get).collect(Collectors.joining()))
                .asMatchPredicate();
    }

    private static List<String> textsUpTo(int length) {
        List<String> texts = new ArrayList<>(List.of(""));
        if (length > 0) {
            textsUpTo(length - 1).forEach(rest -> LETTERS.forEach(letter -> texts.add(letter + rest)));
        }
        return texts;
    }
}
