package dev.eda.actuator.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.eda.codec.EventClass;
import dev.eda.spi.EventPattern;
import dev.eda.spi.KnownEvents;
import dev.eda.spi.Listener;
import dev.eda.spi.Selector;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes an AsyncAPI 3.0 document from the application's code and settings, so that it is the same whatever the traffic.
 * Nothing declares what an application publishes, so it is taken to send the event classes that are its own.
 */
public final class AsyncApi {

    private static final JsonMapper SORTED = JsonMapper.builder()
            .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
            .build();

    /** The type may be a pattern. The destination is null where a listener takes that from any. */
    private record Subject(@Nullable String destination, String type) {}

    private final ObjectNode document = JsonNodeFactory.instance.objectNode();
    private final Map<Subject, EventClass> classes = new HashMap<>();
    private final Catalog catalog;
    private final Wire wire;

    public AsyncApi(Catalog catalog, Wire wire, String version) {
        this.catalog = catalog;
        this.wire = wire;
        catalog.classes().forEach(type -> classes.put(new Subject(type.destination(), type.type()), type));
        document.put("asyncapi", "3.0.0");
        document.putObject("info")
                .put("title", wire.engine().settings().application())
                .put("version", version);
        document.put("defaultContentType", "application/json");
        document.putObject("channels");
        document.putObject("operations");
    }

    /** The known events are those that modules publish without a class, such as webhooks. */
    public JsonNode document(List<Listener> listeners, List<KnownEvents> known) {
        Comparator<Subject> order = Comparator.comparing(Subject::toString);
        Stream.concat(
                        catalog.ownClasses().map(type -> new Subject(type.destination(), type.type())),
                        known.stream()
                                .filter(events -> String.valueOf(events.types()).contains("*"))
                                .map(events -> new Subject(events.destination(), String.valueOf(events.types()))))
                .sorted(order)
                .forEach(subject -> add("send", "Publishes " + subject.type(), subject));
        Map<Subject, Set<String>> readers = new TreeMap<>(order);
        BiConsumer<String, List<Selector>> note = (name, selectors) -> selectors.stream()
                .flatMap(this::subjectsOf)
                .forEach(subject -> readers.computeIfAbsent(subject, unused -> new TreeSet<>())
                        .add(name));
        listeners.forEach(listener -> note.accept(listener.id(), listener.selectors()));
        catalog.readers().stream()
                .filter(reader -> reader.kind() == Readers.Kind.VIEW)
                .forEach(view -> note.accept(view.name(), view.selectors()));
        readers.forEach((subject, names) -> add("receive", "Handled by " + String.join(", ", names), subject));
        return document;
    }

    /** The classes that a selector hears, and its patterns that are more than the name of one of those. */
    private Stream<Subject> subjectsOf(Selector selector) {
        List<Subject> heard = classes.keySet().stream()
                .filter(each -> selector.matches(requireNonNull(each.destination()), each.type()))
                .toList();
        Set<String> named = heard.stream()
                .map(classes::get)
                .filter(Objects::nonNull)
                .flatMap(type -> Stream.concat(Stream.of(type.type()), type.aliases().stream()))
                .map(type -> EventPattern.literal(type).toString())
                .collect(Collectors.toSet());
        return Stream.concat(
                heard.stream(),
                selector.patterns().stream()
                        .map(EventPattern::toString)
                        .filter(pattern -> !named.contains(pattern))
                        .flatMap(pattern -> selector.destinations().isEmpty()
                                ? Stream.of(new Subject(null, pattern))
                                : selector.destinations().stream().map(name -> new Subject(name, pattern))));
    }

    private void add(String action, String summary, Subject subject) {
        String destination = subject.destination();
        if (Catalog.isInternal(requireNonNullElse(destination, ""), subject.type())) {
            return;
        }
        EventClass type = classes.get(subject);
        String channelId = id(requireNonNullElse(destination, "*"));
        String messageId = id(subject.type());
        ObjectNode channel = document.withObjectProperty("channels").withObjectProperty(channelId);
        channel.setAll(
                tree(destination == null ? Map.of("description", "Any destination") : wire.channel(destination)));
        channel.withObjectProperty("messages")
                .putObject(messageId)
                .put("name", subject.type())
                .setAll(tree(
                        type == null
                                ? wire.message(
                                        destination,
                                        Map.of("type", "string", "description", "Matches " + subject.type()),
                                        Map.of("type", "object"))
                                : wire.message(destination, Map.of("const", type.type()), catalog.schemaOf(type))));
        ObjectNode operation =
                document.withObjectProperty("operations").putObject(action + "." + channelId + "." + messageId);
        operation.put("action", action).put("summary", summary);
        operation.putObject("channel").put("$ref", "#/channels/" + channelId);
        operation.putArray("messages").addObject().put("$ref", "#/channels/" + channelId + "/messages/" + messageId);
    }

    private static ObjectNode tree(Map<String, Object> fields) {
        return SORTED.valueToTree(fields);
    }

    /** An id may hold only a few kinds of character. The hash keeps names apart that differ only in the others. */
    private static String id(String name) {
        return name.matches("[\\w.-]+")
                ? name
                : name.replaceAll("[^\\w.-]", "_") + "-" + Integer.toHexString(name.hashCode());
    }
}
