package dev.eda.actuator.catalog;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Builds an AsyncAPI 3.0 document. A message's payload is the event's own, without the envelope that it travels in. */
public final class AsyncApi {

    private final ObjectNode document = JsonNodeFactory.instance.objectNode();

    public AsyncApi(String title, String version) {
        document.put("asyncapi", "3.0.0");
        document.putObject("info")
                .put("title", title)
                .put("version", version)
                .put(
                        "description",
                        "Each payload travels in an EDA envelope or a CloudEvent, unless its destination is raw.");
        document.put("defaultContentType", "application/json");
        document.putObject("channels");
        document.putObject("operations");
    }

    /**
     * Adds an event type as an operation's message.
     *
     * @param action {@code send} or {@code receive}
     * @param schema null if the application has no class for it
     */
    public void add(
            String action, String summary, String destination, String type, @Nullable Map<String, Object> schema) {
        String channel = id(destination);
        String message = id(type);
        document.withObjectProperty("channels")
                .withObjectProperty(channel)
                // Braces in an address would be taken for parameters.
                .put("address", destination.replace("{", "%7B").replace("}", "%7D"))
                .withObjectProperty("messages")
                .putObject(message)
                .put("name", type)
                .putPOJO("payload", requireNonNullElse(schema, Map.of("type", "object")));
        ObjectNode operation =
                document.withObjectProperty("operations").putObject(action + "." + channel + "." + message);
        operation.put("action", action).put("summary", summary);
        operation.putObject("channel").put("$ref", "#/channels/" + channel);
        operation.putArray("messages").addObject().put("$ref", "#/channels/" + channel + "/messages/" + message);
    }

    public JsonNode document() {
        return document;
    }

    /** An id may hold only a few kinds of character. The hash keeps names apart that differ only in the others. */
    private static String id(String name) {
        return name.matches("[\\w.-]+")
                ? name
                : name.replaceAll("[^\\w.-]", "_") + "-" + Integer.toHexString(name.hashCode());
    }
}
