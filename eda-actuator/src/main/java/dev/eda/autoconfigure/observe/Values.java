package dev.eda.autoconfigure.observe;

import java.util.regex.Pattern;

/** What can be shown of an event without showing its content. */
public final class Values {

    private static final Pattern A_UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private Values() {}

    /** A correlation id is an event's id unless the application has set one, which might say something about a person. */
    public static boolean isEventId(String correlationId) {
        return correlationId.length() == 36 && A_UUID.matcher(correlationId).matches();
    }
}
