package dev.eda.autoconfigure.endpoint;

import dev.eda.autoconfigure.catalog.AsyncApi;
import dev.eda.autoconfigure.catalog.Catalog;
import dev.eda.autoconfigure.observe.Sampler;
import dev.eda.codec.EventClass;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Each event type with its schema, its publishers and its listeners, as the catalog and as AsyncAPI. */
record EventTypes(Catalog catalog, Sampler sampler, String application, String version) {

    /** The class, its version and its schema are null unless this application has one. */
    record EventType(
            String type,
            String destination,
            @Nullable String className,
            @Nullable Integer version,
            List<String> aliases,
            @Nullable Map<String, Object> schema,
            double rate,
            List<Flow.Node> publishers,
            List<Flow.Node> listeners) {}

    List<EventType> all() {
        Flow.Graph graph = Flow.of(sampler.latest().reports());
        Map<String, Flow.Node> nodes = graph.nodes().stream().collect(Collectors.toMap(Flow.Node::id, node -> node));
        Map<String, List<Flow.Node>> into = graph.edges().stream()
                .collect(Collectors.groupingBy(
                        Flow.Edge::to, Collectors.mapping(edge -> nodes.get(edge.from()), Collectors.toList())));
        Map<String, List<Flow.Node>> outOf = graph.edges().stream()
                .collect(Collectors.groupingBy(
                        Flow.Edge::from, Collectors.mapping(edge -> nodes.get(edge.to()), Collectors.toList())));
        Map<List<String>, EventClass> classes = catalog.classes().stream()
                .collect(Collectors.toMap(type -> List.of(type.type(), type.destination()), type -> type));
        return graph.nodes().stream()
                .filter(node -> node.kind() == Flow.Kind.TYPE)
                .sorted(Comparator.comparing(Flow.Node::name))
                .map(node -> {
                    Optional<EventClass> known = Optional.ofNullable(classes.get(List.of(node.name(), node.detail())));
                    return new EventType(
                            node.name(),
                            node.detail(),
                            known.map(type -> type.javaClass().getName()).orElse(null),
                            known.map(EventClass::version).orElse(null),
                            known.map(EventClass::aliases).orElse(List.of()),
                            known.map(catalog::schemaOf).orElse(null),
                            node.rate(),
                            into.getOrDefault(node.id(), List.of()),
                            outOf.getOrDefault(node.id(), List.of()));
                })
                .toList();
    }

    /** A class that the application has and doesn't listen to is one that it is there to publish. */
    Map<String, Object> asyncApi() {
        List<AsyncApi.Event> events = all().stream()
                .map(type -> {
                    List<String> listeners = type.listeners().stream()
                            .filter(this::isOwn)
                            .map(Flow.Node::name)
                            .toList();
                    boolean sent = type.publishers().stream().anyMatch(this::isOwn)
                            || (type.className() != null && listeners.isEmpty());
                    return new AsyncApi.Event(type.destination(), type.type(), type.schema(), sent, listeners);
                })
                .filter(event -> event.sent() || !event.listeners().isEmpty())
                .toList();
        return AsyncApi.document(application, version, events);
    }

    private boolean isOwn(Flow.Node node) {
        return node.detail().equals(application);
    }
}
