package dev.eda.webhooks.outgoing.web;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.apache.hc.client5.http.utils.DateUtils;
import org.jspecify.annotations.Nullable;

/**
 * What has come of a request.
 *
 * @param status null if there was no reply
 * @param text the start of its body
 * @param error why there was no reply, in words that tell the endpoint's owner nothing of the sender's network
 */
public record Reply(
        @Nullable Integer status,
        @Nullable String text,
        @Nullable String retryAfter,
        @Nullable String error) {
    private static final Duration LONGEST_RETRY_AFTER = Duration.ofDays(1);

    public static Reply none(String error) {
        return new Reply(null, null, null, error);
    }

    public boolean isSuccess() {
        return status != null && status / 100 == 2;
    }

    public boolean is(int code) {
        return status != null && status == code;
    }

    public String describe() {
        return error != null ? error : "The endpoint answered " + status;
    }

    /** The wait that {@code Retry-After} asks for, up to a day; zero if it is missing or malformed. */
    public Duration wantedDelay(Instant now) {
        String value = retryAfter == null ? "" : retryAfter.strip();
        Duration wanted;
        if (value.matches("\\d+")) {
            wanted = value.length() > 9 ? LONGEST_RETRY_AFTER : Duration.ofSeconds(Long.parseLong(value));
        } else {
            Instant date = DateUtils.parseStandardDate(value);
            wanted = date == null || date.isBefore(now) ? Duration.ZERO : Duration.between(now, date);
        }
        return Collections.min(List.of(wanted, LONGEST_RETRY_AFTER));
    }
}
