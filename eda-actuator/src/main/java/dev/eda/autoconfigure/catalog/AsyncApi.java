package dev.eda.autoconfigure.catalog;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** An AsyncAPI 3.0 document. A message's payload is the event's own, without the envelope that it travels in. */
public final class AsyncApi {

    /**
     * An event type that the application sends or receives.
     *
     * @param schema null if the application has no class for it
     */
    public record Event(
            String destination,
            String type,
            @Nullable Map<String, Object> schema,
            boolean sent,
            List<String> listeners) {}

    private final Map<String, Map<String, Object>> channels = new TreeMap<>();
    private final Map<String, Map<String, Object>> messagesByChannel = new HashMap<>();
    private final Map<String, Object> operations = new TreeMap<>();

    private AsyncApi() {}

    public static Map<String, Object> document(String title, String version, List<Event> events) {
        AsyncApi api = new AsyncApi();
        events.forEach(api::add);
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("asyncapi", "3.0.0");
        document.put(
                "info",
                new TreeMap<>(Map.of(
                        "title",
                        title,
                        "version",
                        version,
                        "description",
                        "Each payload travels in an EDA envelope or a CloudEvent, unless its destination is raw.")));
        document.put("defaultContentType", "application/json");
        document.put("channels", api.channels);
        document.put("operations", api.operations);
        return document;
    }

    private void add(Event event) {
        String channel = id(event.destination());
        String message = id(event.type());
        Map<String, Object> messages = messagesByChannel.computeIfAbsent(channel, unused -> new TreeMap<>());
        // Braces in an address would be taken for parameters.
        channels.putIfAbsent(
                channel,
                new TreeMap<>(Map.of(
                        "address", event.destination().replace("{", "%7B").replace("}", "%7D"), "messages", messages)));
        messages.put(
                message,
                new TreeMap<>(Map.of(
                        "name",
                        event.type(),
                        "payload",
                        requireNonNullElse(event.schema(), Map.of("type", "object")))));
        if (event.sent()) {
            operations.put(
                    "send." + channel + "." + message,
                    operation("send", channel, message, "Publishes " + event.type()));
        }
        if (!event.listeners().isEmpty()) {
            operations.put(
                    "receive." + channel + "." + message,
                    operation("receive", channel, message, "Handled by " + String.join(", ", event.listeners())));
        }
    }

    private static Map<String, Object> operation(String action, String channel, String message, String summary) {
        return new TreeMap<>(Map.of(
                "action",
                action,
                "summary",
                summary,
                "channel",
                Map.of("$ref", "#/channels/" + channel),
                "messages",
                List.of(Map.of("$ref", "#/channels/" + channel + "/messages/" + message))));
    }

    /** Ids have few characters to choose from. The hash keeps names apart that differ only in the others. */
    private static String id(String name) {
        return name.matches("[\\w.-]+")
                ? name
                : name.replaceAll("[^\\w.-]", "_") + "-" + Integer.toHexString(name.hashCode());
    }
}
