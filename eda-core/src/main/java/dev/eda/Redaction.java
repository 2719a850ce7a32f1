package dev.eda;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * Keeps personal values out of the failures that are logged or stored. An exception's message can't be changed, and its class decides
 * about retries, so the exception travels as it is, and whoever writes it down asks here for a copy.
 */
@Internal
public final class Redaction {

    private static final String MASK = "***";

    /** Causes can form a ring. */
    private static final int MAX_PARTS = 100;

    private static final Map<Throwable, List<String>> QUOTED = Collections.synchronizedMap(new WeakHashMap<>());

    private Redaction() {}

    /** Remembers which of the values the failure quotes, for as long as it exists. */
    public static void note(Throwable failure, Collection<String> values) {
        String texts = partsOf(failure).stream()
                .map(part -> part + "\n" + part.getMessage())
                .collect(Collectors.joining("\n"))
                .toLowerCase(Locale.ROOT);
        List<String> quoted = values.stream()
                .filter(value -> texts.contains(value.toLowerCase(Locale.ROOT)))
                .toList();
        if (!quoted.isEmpty()) {
            QUOTED.merge(
                    failure,
                    quoted,
                    (known, more) -> Stream.concat(known.stream(), more.stream())
                            .distinct()
                            .toList());
        }
    }

    /** The failure itself, or a copy that prints as it does but for the personal values. */
    public static Throwable of(Throwable failure) {
        if (QUOTED.isEmpty()) {
            return failure;
        }
        List<Throwable> parts = partsOf(failure);
        List<String> values = parts.stream()
                .flatMap(part -> QUOTED.getOrDefault(part, List.of()).stream())
                .toList();
        return values.isEmpty() ? failure : copy(failure, values, new ArrayList<>(parts));
    }

    /** Masks the values in any letter case. One of a few characters counts only as a whole word, or little would be left. */
    public static String of(String text, Collection<String> values) {
        String pattern = values.stream()
                .filter(StringUtils::hasText)
                .distinct()
                .sorted(Comparator.comparing(String::length).reversed())
                .map(value -> value.length() > 3
                        ? Pattern.quote(value)
                        : "(?<![\\p{Alnum}])" + Pattern.quote(value) + "(?![\\p{Alnum}])")
                .collect(Collectors.joining("|"));
        return pattern.isEmpty()
                ? text
                : Pattern.compile(pattern, Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE)
                        .matcher(text)
                        .replaceAll(MASK);
    }

    private static List<Throwable> partsOf(Throwable failure) {
        List<Throwable> parts = new ArrayList<>(List.of(failure));
        for (int i = 0; i < parts.size() && parts.size() < MAX_PARTS; i++) {
            Stream.concat(
                            Stream.ofNullable(parts.get(i).getCause()),
                            Stream.of(parts.get(i).getSuppressed()))
                    .filter(part -> !parts.contains(part))
                    .forEachOrdered(parts::add);
        }
        return parts;
    }

    private static Throwable copy(Throwable original, List<String> values, List<Throwable> notYetCopied) {
        notYetCopied.remove(original);
        String message = original.getMessage();
        Throwable copy = new Redacted(original.getClass().getName(), message == null ? null : of(message, values));
        copy.setStackTrace(original.getStackTrace());
        Throwable cause = original.getCause();
        if (cause != null && notYetCopied.contains(cause)) {
            copy.initCause(copy(cause, values, notYetCopied));
        }
        for (Throwable suppressed : original.getSuppressed()) {
            if (notYetCopied.contains(suppressed)) {
                copy.addSuppressed(copy(suppressed, values, notYetCopied));
            }
        }
        return copy;
    }

    /** Logging libraries print a class's own name and the message, so the message begins with the original's name. */
    private static final class Redacted extends RuntimeException {

        Redacted(String className, @Nullable String message) {
            super(message == null ? className : className + ": " + message);
        }

        @Override
        @SuppressWarnings("OverrideThrowableToString") // A stored stack trace reads as the original's would.
        public String toString() {
            return String.valueOf(getMessage());
        }
    }

    /** The failure's own message, without the personal values. */
    public static String messageOf(Throwable failure) {
        Throwable shown = of(failure);
        String message = requireNonNullElse(shown.getMessage(), "");
        return shown instanceof Redacted
                ? message.substring(
                        Math.min(message.length(), failure.getClass().getName().length() + 2))
                : message;
    }
}
