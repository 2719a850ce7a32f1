package dev.eda.actuator.endpoint;

import static java.util.Objects.requireNonNullElse;

import dev.eda.Timestamps;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * A request to an {@link EdaResource}.
 *
 * @param path the segments after the resource's name
 * @param parameters those that were given and aren't blank
 * @param who the user's name and any tenant that the request is in, for the log
 */
public record EdaRequest(List<String> path, Map<String, String> parameters, boolean showValues, String who) {

    static final String HIDDEN = "******";
    /** Any list takes this parameter: the id of an event whose payload it is to give however large that is. */
    static final String WHOLE = "whole";

    private static final int MAX_LIMIT = 500;

    public boolean is(String... segments) {
        return path.equals(List.of(segments));
    }

    /** Refuses any other parameter, since whoever sent it expects it to narrow what is done. */
    public EdaRequest allow(String... names) {
        for (String name : parameters.keySet()) {
            Assert.isTrue(
                    List.of(names).contains(name)
                            || (name.equals(WHOLE) && List.of(names).contains("after")),
                    () -> "'" + name + "' means nothing here. This takes " + List.of(names));
        }
        return this;
    }

    /** The value without spaces around it, which copying and pasting often adds. */
    public @Nullable String text(String name) {
        String value = parameters.get(name);
        return value == null ? null : value.strip();
    }

    public String required(String name) {
        String value = text(name);
        Assert.isTrue(value != null, () -> "'" + name + "' is missing");
        return value;
    }

    public int limit() {
        String limit = requireNonNullElse(text("limit"), "50");
        Assert.isTrue(
                limit.matches("\\d{1,3}") && Integer.parseInt(limit) >= 1 && Integer.parseInt(limit) <= MAX_LIMIT,
                "'limit' must be a number from 1 to " + MAX_LIMIT);
        return Integer.parseInt(limit);
    }

    public @Nullable Instant time(String name) {
        String text = text(name);
        return text == null ? null : Timestamps.parse(name, text);
    }

    /** The value if it may be shown, and asterisks if not. */
    public @Nullable Object shown(@Nullable Object value) {
        return showValues || value == null ? value : HIDDEN;
    }

    /** Searching by a value would tell whether it is there. */
    public void requireValues(String name) {
        Assert.isTrue(showValues, () -> "Searching by " + name + " needs management.endpoint.eda.show-values");
    }
}
