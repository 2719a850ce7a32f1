package dev.eda.listener;

import java.time.DateTimeException;
import java.time.Duration;
import java.util.Locale;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/** Reads durations the same way in annotations and properties. */
public final class Durations {

    /** Timers and the engine's clock count in milliseconds. */
    private static final Duration LONGEST = Duration.ofMillis(Long.MAX_VALUE);

    private Durations() {}

    /**
     * Reads {@code 500ms}, {@code 1.5 s}, {@code 1h 30m} or {@code PT2S}. A bare number other than 0 is refused,
     * since people disagree on whether it means seconds or milliseconds.
     *
     * @param what names the setting in the error
     */
    public static Duration parse(String what, String text) {
        String clean = StringUtils.trimAllWhitespace(text).toLowerCase(Locale.ROOT);
        if (clean.matches("0+(\\.0+)?")) {
            return Duration.ZERO;
        }
        Assert.isTrue(!clean.matches("[\\d.]+"), () -> "Give " + what + " a unit: " + clean + "ms or " + clean + "s");
        Assert.isTrue(!clean.contains("-"), () -> "Set " + what + " to 0 or more");
        try {
            boolean iso = clean.startsWith("p") || clean.matches("\\d+\\.\\d+s");
            Duration duration = iso
                    ? Duration.parse(clean.startsWith("p") ? clean : "pt" + clean)
                    : DurationFormatterUtils.detectAndParse(clean);
            Assert.isTrue(duration.compareTo(LONGEST) <= 0, "Too long");
            return duration;
        } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
            throw new IllegalArgumentException("Write " + what + " as a duration, such as 500ms, 2s, 5m or 7d", e);
        }
    }
}
