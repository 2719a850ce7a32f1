package dev.eda.actuator.endpoint;

import dev.eda.actuator.catalog.Catalog;
import dev.eda.actuator.observe.Sampler;
import dev.eda.codec.EventClass;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Each event type with its schema, its publishers and its readers. */
record EventTypes(Catalog catalog, Sampler sampler) {

    /** The class, its version and its schema are null unless this application has one. */
    record EventType(
            String type,
            String destination,
            @Nullable String className,
            @Nullable Integer version,
            List<String> aliases,
            @Nullable Map<String, Object> schema,
            double rate,
            boolean internal,
            List<Flow.Node> publishers,
            List<Flow.Node> listeners) {}

    List<EventType> all() {
        Flow.Graph graph = Flow.of(sampler.latest());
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
                            node.internal(),
                            into.getOrDefault(node.id(), List.of()),
                            outOf.getOrDefault(node.id(), List.of()));
                })
                .toList();
    }
}
