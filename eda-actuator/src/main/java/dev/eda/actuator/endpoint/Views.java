package dev.eda.actuator.endpoint;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.actuator.observe.RecentEvents;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Events and failures as the endpoint shows them. Every value passes {@link EdaRequest#shown}. */
public final class Views {

    private static final Pattern FRAME = Pattern.compile("\\t+(at [\\w.$/<>@-]+\\([\\w .:$-]*\\)|\\.\\.\\. \\d+ more)");
    private static final Pattern CAUSE =
            Pattern.compile("(\\t*(?:Caused by|Suppressed): [\\w$]+(?:\\.[\\w$]+)+)(:.*)?");

    /** Where a large payload would make a page slow, it is left out. */
    private static final int MAX_LISTED_PAYLOAD = 64 << 10;

    public record Event(
            String id,
            String type,
            String destination,
            @Nullable Object key,
            Instant timestamp,
            @Nullable Object sender,
            @Nullable Object correlationId,
            @Nullable Object causationId,
            @Nullable Map<String, @Nullable Object> headers,
            @Nullable Object payload) {}

    /** The {@code next} is null on the last page. */
    public record Page<T>(List<T> items, @Nullable String next) {

        public static <T> Page<T> of(List<T> items, int limit, Function<T, String> cursorOf) {
            return new Page<>(items, items.size() < limit ? null : cursorOf.apply(items.get(items.size() - 1)));
        }
    }

    private Views() {}

    public static Event listed(EventEnvelope event, EdaRequest request) {
        return event(event, request, MAX_LISTED_PAYLOAD);
    }

    static Event whole(EventEnvelope event, EdaRequest request) {
        return event(event, request, Integer.MAX_VALUE);
    }

    private static Event event(EventEnvelope event, EdaRequest request, int maxPayload) {
        Map<String, @Nullable Object> headers = new TreeMap<>();
        event.headers().forEach((name, value) -> headers.put(name, request.shown(value)));
        return event(
                RecentEvents.Summary.of(event),
                request,
                headers,
                request.showValues() ? payload(event, maxPayload) : EdaRequest.HIDDEN);
    }

    private static Object payload(EventEnvelope event, int max) {
        try {
            int size = event.rawPayload().toJson().length;
            return size > max ? "(" + size + " bytes)" : event.payload();
        } catch (EventSerializationException e) {
            return "(" + e.getMessage() + ")";
        }
    }

    static Event event(
            RecentEvents.Summary summary,
            EdaRequest request,
            @Nullable Map<String, @Nullable Object> headers,
            @Nullable Object payload) {
        return new Event(
                summary.id(),
                summary.type(),
                summary.destination(),
                request.shown(summary.key()),
                summary.timestamp(),
                request.shown(summary.sender()),
                link(summary.correlationId(), request),
                link(summary.causationId(), request),
                headers,
                payload);
    }

    private static @Nullable Object link(@Nullable String id, EdaRequest request) {
        return id != null && RecentEvents.Summary.isEventId(id) ? id : request.shown(id);
    }

    /** If values are hidden, keeps only the frames and the exceptions' classes. A message may span several lines. */
    static String stackTrace(String exceptionClass, String trace, EdaRequest request) {
        if (request.showValues()) {
            return trace;
        }
        StringBuilder shown = new StringBuilder(exceptionClass);
        boolean afterFrame = false;
        for (String line : trace.lines().skip(1).toList()) {
            Matcher cause = CAUSE.matcher(line);
            if (afterFrame && cause.matches()) {
                shown.append('\n').append(cause.group(1));
            }
            afterFrame = FRAME.matcher(line).matches();
            if (afterFrame) {
                shown.append('\n').append(line);
            }
        }
        return shown.toString();
    }
}
