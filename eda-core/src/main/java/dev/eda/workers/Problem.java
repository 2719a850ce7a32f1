package dev.eda.workers;

import org.springframework.core.NestedExceptionUtils;

/**
 * Something that an operator should know. The text holds nothing of any event's content.
 *
 * @param failing true if events are stuck or lost, and false if they are only at risk
 */
public record Problem(boolean failing, String text) {

    public static Problem failure(String text) {
        return new Problem(true, text);
    }

    public static Problem failure(String what, Throwable cause) {
        return failure(what + ": " + NestedExceptionUtils.getMostSpecificCause(cause));
    }

    public static Problem warning(String text) {
        return new Problem(false, text);
    }
}
