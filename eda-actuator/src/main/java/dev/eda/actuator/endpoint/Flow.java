package dev.eda.actuator.endpoint;

import dev.eda.actuator.observe.Report;
import dev.eda.actuator.observe.Traffic;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Who publishes which type, and who listens to it, over every instance that reports. Publishers are known from the
 * traffic that has been seen, and listeners from their patterns.
 */
final class Flow {

    /** Below this, no listener is called a bottleneck. */
    private static final double BUSY_ENOUGH = 0.01;

    enum Kind {
        APPLICATION,
        WEBHOOK,
        TYPE,
        LISTENER
    }

    /**
     * A publisher, an event type or a listener.
     *
     * @param detail its application, or a type's destination
     * @param utilisation for a listener: rate × handling time ÷ concurrency
     */
    record Node(
            String id,
            Kind kind,
            String name,
            String detail,
            double rate,
            double failed,
            double millis,
            double utilisation,
            boolean bottleneck) {}

    record Edge(String from, String to, double rate) {}

    record Graph(List<Node> nodes, List<Edge> edges) {}

    private static final class Tally {
        final Kind kind;
        final String name;
        final String detail;
        double rate;
        double failed;
        double busy;
        int concurrency;

        Tally(Kind kind, String name, String detail) {
            this.kind = kind;
            this.name = name;
            this.detail = detail;
        }

        String id() {
            return kind + "\n" + detail + "\n" + name;
        }

        double utilisation() {
            return concurrency == 0 ? 0 : busy / concurrency;
        }
    }

    private final Map<String, Tally> nodes = new TreeMap<>();
    private final Map<List<String>, Double> edges = new LinkedHashMap<>();

    private Flow() {}

    static Graph of(List<Report> reports) {
        Set<Report.Address> types = reports.stream()
                .flatMap(report -> Stream.concat(
                        report.types().stream(),
                        Stream.concat(report.published().stream(), report.handled().stream())
                                .map(Report.Rate::event)))
                .collect(Collectors.toCollection(LinkedHashSet::new));
        Flow flow = new Flow();
        types.forEach(flow::type);
        reports.forEach(report -> flow.add(report, types));
        return flow.graph();
    }

    private void add(Report report, Set<Report.Address> types) {
        for (Report.ListenerInfo info : report.listeners()) {
            Tally listener = node(Kind.LISTENER, info.id(), report.application());
            listener.concurrency += info.concurrency() > 0 ? info.concurrency() : report.concurrency();
            types.stream().filter(info.hearing()).forEach(heard -> link(type(heard), listener, 0));
        }
        for (Report.Rate rate : report.handled()) {
            Tally listener = node(Kind.LISTENER, rate.actor(), report.application());
            listener.rate += rate.perSecond();
            listener.failed += rate.failedPerSecond();
            listener.busy += rate.busy();
            link(type(rate.event()), listener, rate.perSecond());
        }
        for (Report.Rate rate : report.published()) {
            Tally publisher = publisher(rate.actor(), report.application());
            publisher.rate += publisher.kind == Kind.LISTENER ? 0 : rate.perSecond();
            type(rate.event()).rate += rate.perSecond();
            link(publisher, type(rate.event()), rate.perSecond());
        }
    }

    private Tally publisher(String actor, String application) {
        if (actor.isEmpty()) {
            return node(Kind.APPLICATION, application, application);
        }
        return actor.startsWith(Traffic.WEBHOOK)
                ? node(Kind.WEBHOOK, actor.substring(Traffic.WEBHOOK.length()), application)
                : node(Kind.LISTENER, actor, application);
    }

    private Tally type(Report.Address address) {
        return node(Kind.TYPE, address.type(), address.destination());
    }

    private Tally node(Kind kind, String name, String detail) {
        Tally fresh = new Tally(kind, name, detail);
        return nodes.computeIfAbsent(fresh.id(), unused -> fresh);
    }

    private void link(Tally from, Tally to, double rate) {
        edges.merge(List.of(from.id(), to.id()), rate, Double::sum);
    }

    private Graph graph() {
        String busiest = nodes.values().stream()
                .filter(node -> node.utilisation() >= BUSY_ENOUGH)
                .max(Comparator.comparingDouble(Tally::utilisation))
                .map(Tally::id)
                .orElse("");
        return new Graph(
                nodes.values().stream()
                        .map(node -> new Node(
                                node.id(),
                                node.kind,
                                node.name,
                                node.detail,
                                node.rate,
                                node.failed,
                                node.rate + node.failed == 0 ? 0 : 1000 * node.busy / (node.rate + node.failed),
                                node.utilisation(),
                                node.id().equals(busiest)))
                        .toList(),
                edges.entrySet().stream()
                        .map(edge ->
                                new Edge(edge.getKey().get(0), edge.getKey().get(1), edge.getValue()))
                        .toList());
    }
}
