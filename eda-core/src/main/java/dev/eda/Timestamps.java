package dev.eda;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/**
 * An envelope's timestamp as text. The JDK's formatter costs as much as the rest of an envelope, and events that come
 * in a row mostly share their second, so the last second is remembered in each direction.
 */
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

    private static final int SECOND_LENGTH = "2027-01-31T09:30:00.".length();
    private static final int LENGTH = SECOND_LENGTH + "000Z".length();

    /** A second, and the text that every millisecond of it starts with. */
    private record Second(long epochSecond, String text) {

        static Second of(Instant time) {
            return new Second(
                    time.getEpochSecond(),
                    time.truncatedTo(ChronoUnit.SECONDS).toString().replace('Z', '.'));
        }
    }

    private static volatile Second lastRead = Second.of(Instant.EPOCH);
    private static volatile Second lastWritten = lastRead;

    private Timestamps() {}

    /** The same as {@link Instant#toString()}. */
    static String format(Instant time) {
        if (time.getNano() == 0 || time.getNano() % 1_000_000 != 0) {
            return time.toString();
        }
        Second second = lastWritten;
        if (second.epochSecond() != time.getEpochSecond()) {
            second = Second.of(time);
            lastWritten = second;
        }
        return second.text()
                + Integer.toString(1000 + time.getNano() / 1_000_000).substring(1) + "Z";
    }

    static Instant parse(String text) {
        Second second = lastRead;
        int millis =
                text.length() == LENGTH && text.startsWith(second.text()) && text.endsWith("Z") ? millisOf(text) : -1;
        if (millis >= 0) {
            return Instant.ofEpochSecond(second.epochSecond(), millis * 1_000_000L);
        }
        Instant time = parse("timestamp", text);
        if (text.length() == LENGTH) {
            lastRead = Second.of(time);
        }
        return time;
    }

    /** Python writes a space where ISO-8601 has a T, and a query string makes one of a plus. */
    private static String withoutSpaces(String text) {
        return text.indexOf(' ') < 0
                ? text
                : text.replaceFirst("^(\\S{10}) ", "$1T").replaceFirst(" (?=[\\d:]{2,5}$)", "+");
    }

    private static int millisOf(String text) {
        int millis = 0;
        for (int i = SECOND_LENGTH; i < LENGTH - 1; i++) {
            int digit = text.charAt(i) - '0';
            if (digit < 0 || digit > 9) {
                return -1;
            }
            millis = millis * 10 + digit;
        }
        return millis;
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
            throw new IllegalArgumentException(
                    "'" + what + "' must be ISO-8601 with an offset, such as 2027-01-31T09:30:00+01:00", e);
        }
    }
}
