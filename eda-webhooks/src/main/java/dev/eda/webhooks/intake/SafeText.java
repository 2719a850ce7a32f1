package dev.eda.webhooks.intake;

import java.util.regex.Pattern;

/** Makes a sender's text fit to be part of an event type or a log line. */
final class SafeText {

    private static final int MAX_LENGTH = 100;
    private static final Pattern UNSAFE = Pattern.compile("[^A-Za-z0-9._:/-]");

    private SafeText() {}

    static String of(String text) {
        String stripped = text.strip();
        return UNSAFE.matcher(stripped.substring(0, Math.min(stripped.length(), MAX_LENGTH)))
                .replaceAll("_");
    }
}
