package dev.eda.actuator.endpoint;

import dev.eda.actuator.catalog.AsyncApi;
import dev.eda.actuator.catalog.Catalog;
import dev.eda.actuator.observe.Sampler;
import dev.eda.codec.EventClass;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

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

    JsonNode asyncApi() {
        AsyncApi api = new AsyncApi(application, version);
        for (EventType type : all()) {
            String listeners = type.listeners().stream()
                    .filter(this::isOwn)
                    .map(Flow.Node::name)
                    .collect(Collectors.joining(", "));
            // If the application has a class and doesn't listen to it, it presumably publishes it.
            if (type.publishers().stream().anyMatch(this::isOwn) || (type.className() != null && listeners.isEmpty())) {
                api.add("send", "Publishes " + type.type(), type.destination(), type.type(), type.schema());
            }
            if (!listeners.isEmpty()) {
                api.add("receive", "Handled by " + listeners, type.destination(), type.type(), type.schema());
            }
        }
        return api.document();
    }

    private boolean isOwn(Flow.Node node) {
        return node.detail().equals(application);
    }
}
