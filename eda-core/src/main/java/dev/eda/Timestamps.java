package dev.eda;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.util.Locale;
import java.util.regex.Pattern;

/** Reads and writes the timestamps of envelopes and requests. */
@Internal
public final class Timestamps {

    /** ISO-8601 as people write it: {@code Z}, {@code +02:00}, {@code +0200} or {@code +02}. */
    private static final DateTimeFormatter TIMESTAMP = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
            .optionalStart()
            .appendOffset("+HH:MM:ss", "Z")
            .optionalEnd()
            .optionalStart()
            .appendOffset("+HHmm", "Z")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private static final Pattern NUMBER = Pattern.compile("-?\\d{1,30}(\\.\\d{1,30})?([eE][+-]?\\d{1,2})?");

    /**
     * What EDA itself writes, in a whole second without the fraction. It is read and written by hand, because the JDK's
     * formatter would add much to the cost of each event.
     */
    private static final String LAYOUT = "0000-00-00T00:00:00.000Z";

    private static final String WHOLE_SECOND = "0000-00-00T00:00:00Z";
    private static final long YEAR_10000 = 253_402_300_800L;

    private Timestamps() {}

    /** The same as {@link Instant#toString()}. */
    static String format(Instant instant) {
        long seconds = instant.getEpochSecond();
        int nanos = instant.getNano();
        if (seconds < 0 || seconds >= YEAR_10000 || nanos % 1_000_000 != 0) {
            return instant.toString();
        }
        LocalDateTime time = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
        char[] text = (nanos == 0 ? WHOLE_SECOND : LAYOUT).toCharArray();
        putNumber(text, 4, time.getYear());
        putNumber(text, 7, time.getMonthValue());
        putNumber(text, 10, time.getDayOfMonth());
        putNumber(text, 13, time.getHour());
        putNumber(text, 16, time.getMinute());
        putNumber(text, 19, time.getSecond());
        putNumber(text, 23, nanos / 1_000_000);
        return new String(text);
    }

    /** Writes only the digits that the number has, since the layout has zeros in their places. */
    private static void putNumber(char[] text, int end, int number) {
        for (int i = end - 1, rest = number; rest > 0; i--, rest /= 10) {
            text[i] = (char) ('0' + rest % 10);
        }
    }

    /** Reads ISO-8601, or a number of seconds, milliseconds, microseconds or nanoseconds since 1970. */
    static Instant parse(String text) {
        boolean hasFraction = hasLayout(text, LAYOUT);
        if (!hasFraction && !hasLayout(text, WHOLE_SECOND)) {
            String bare = text.strip();
            return NUMBER.matcher(bare).matches() ? sinceEpoch(new BigDecimal(bare)) : parse("timestamp", text);
        }
        try {
            return LocalDateTime.of(
                            number(text, 0, 4),
                            number(text, 5, 7),
                            number(text, 8, 10),
                            number(text, 11, 13),
                            number(text, 14, 16),
                            number(text, 17, 19),
                            hasFraction ? number(text, 20, 23) * 1_000_000 : 0)
                    .toInstant(ZoneOffset.UTC);
        } catch (DateTimeException e) {
            throw malformed("timestamp", e);
        }
    }

    /**
     * From September 2001 to the year 2286 each unit has its own number of digits. A number of any other length could
     * be in either of two units, or be a date such as 20270131093000.
     */
    private static Instant sinceEpoch(BigDecimal number) {
        int digits = number.precision() - number.scale();
        if (number.signum() <= 0 || !(digits == 10 || digits == 13 || digits == 16 || digits == 19)) {
            throw new IllegalArgumentException(
                    "'timestamp' is a number whose unit is ambiguous. Since 1970, seconds"
                            + " have 10 digits, milliseconds 13, microseconds 16 and nanoseconds 19. Use ISO-8601 for other times.");
        }
        BigDecimal seconds = number.movePointLeft(digits - 10);
        return Instant.ofEpochSecond(
                seconds.longValue(),
                seconds.remainder(BigDecimal.ONE).movePointRight(9).longValue());
    }

    private static boolean hasLayout(String text, String layout) {
        boolean fits = text.length() == layout.length();
        for (int i = 0; fits && i < layout.length(); i++) {
            char c = text.charAt(i);
            fits = layout.charAt(i) == '0' ? c >= '0' && c <= '9' : c == layout.charAt(i);
        }
        return fits;
    }

    private static int number(String digits, int from, int to) {
        int number = 0;
        for (int i = from; i < to; i++) {
            number = number * 10 + digits.charAt(i) - '0';
        }
        return number;
    }

    /** Python writes a space where ISO-8601 has a T, and a query string makes one of a plus. */
    private static String withoutSpaces(String text) {
        return text.indexOf(' ') < 0
                ? text
                : text.replaceFirst("^(\\S{10}) ", "$1T").replaceFirst(" (?=[\\d:]{2,5}$)", "+");
    }

    /**
     * Reads ISO-8601 in any of its usual spellings.
     *
     * @param what names the value in the error
     */
    public static Instant parse(String what, String text) {
        try {
            return TIMESTAMP.parse(withoutSpaces(text.strip()), Instant::from);
        } catch (DateTimeException e) {
            throw malformed(what, e);
        }
    }

    private static IllegalArgumentException malformed(String what, DateTimeException cause) {
        return new IllegalArgumentException(
                "'" + what + "' must be ISO-8601 with an offset, such as 2027-01-31T09:30:00+01:00", cause);
    }

    /** A time as it is stored: rounded up, and held to what a column can take. */
    public static long millisNotBefore(Instant time) {
        if (time.isBefore(Instant.EPOCH)) {
            return 0;
        }
        return time.isBefore(Instant.ofEpochMilli(Long.MAX_VALUE))
                ? time.plusNanos(999_999).toEpochMilli()
                : Long.MAX_VALUE;
    }
}
