package dev.eda.actuator.endpoint;

import static java.util.Objects.requireNonNullElse;

import dev.eda.actuator.catalog.Catalog;
import dev.eda.actuator.observe.Report;
import dev.eda.actuator.observe.Sample;
import dev.eda.actuator.observe.Traffic;
import dev.eda.actuator.observe.Trends;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Who publishes which type, and who listens to it, over every instance that reports. Publishers are known from the
 * traffic that has been seen, and listeners from their patterns.
 */
public final class Flow {

    /** A burst that is gone by then makes no bottleneck. */
    private static final Duration LASTING = Duration.ofSeconds(3);

    /** At its rate, a listener needs this many seconds for a backlog that counts: the first if that grows, and the second if not. */
    private static final int GROWING_WORK = 2;

    private static final int STEADY_WORK = 10;

    public enum Kind {
        APPLICATION,
        WEBHOOK,
        TYPE,
        LISTENER,
        VIEW,
        AGGREGATE,
        PROJECTOR
    }

    /**
     * A publisher, an event type or a reader.
     *
     * @param detail its application, or a type's destination
     * @param utilisation the share of its concurrency that is in use
     * @param growth of its backlog, in events a second
     * @param trouble what keeps it from working
     * @param internal whether it is EDA's own
     */
    public record Node(
            String id,
            Kind kind,
            String name,
            String detail,
            double rate,
            double failed,
            double millis,
            double utilisation,
            long backlog,
            double growth,
            @Nullable String trouble,
            boolean internal,
            boolean bottleneck) {}

    public record Edge(String from, String to, double rate) {}

    public record Graph(List<Node> nodes, List<Edge> edges) {

        public Graph only(Predicate<Node> kept) {
            Set<String> ids = nodes.stream().filter(kept).map(Node::id).collect(Collectors.toSet());
            return new Graph(
                    nodes.stream().filter(kept).toList(),
                    edges.stream()
                            .filter(edge -> ids.contains(edge.from()) && ids.contains(edge.to()))
                            .toList());
        }
    }

    private static final class Tally {
        final Kind kind;
        final String name;
        final String detail;
        double rate;
        double failed;
        double busy;
        int concurrency;

        @Nullable
        String trouble;

        Trends.Trend trend = Trends.Trend.NONE;

        Tally(Kind kind, String name, String detail) {
            this.kind = kind;
            this.name = name;
            this.detail = detail;
        }

        String id() {
            return kind + "\n" + detail + "\n" + name;
        }

        double utilisation() {
            return concurrency == 0 ? 0 : Math.min(1, busy / concurrency);
        }

        boolean isBehind() {
            return trend.lasted().compareTo(LASTING) >= 0
                    && trend.backlog() > rate * (trend.growth() > 0 ? GROWING_WORK : STEADY_WORK);
        }

        boolean isInternal() {
            return kind == Kind.TYPE
                    ? Catalog.isInternal(detail, name)
                    : kind == Kind.LISTENER && name.matches("eda[.:].*");
        }
    }

    private final Map<String, Tally> nodes = new TreeMap<>();
    private final Map<List<String>, Double> edges = new TreeMap<>(Comparator.comparing(Object::toString));

    private Flow() {}

    public static Graph of(Sample sample) {
        Set<Report.Address> types = sample.reports().stream()
                .flatMap(Report::addresses)
                .collect(Collectors.toCollection(LinkedHashSet::new));
        Flow flow = new Flow();
        types.forEach(flow::type);
        sample.reports().forEach(report -> flow.add(report, types));
        flow.nodes.values().stream()
                .filter(node -> node.kind == Kind.LISTENER || node.kind == Kind.PROJECTOR)
                .forEach(node -> node.trend =
                        sample.trends().getOrDefault(new Trends.Actor(node.detail, node.name), Trends.Trend.NONE));
        sample.own()
                .ifPresent(own -> sample.dead().stream()
                        .map(dead -> flow.nodes.get(new Tally(Kind.LISTENER, dead.listener(), own.application()).id()))
                        .filter(Objects::nonNull)
                        .forEach(node -> node.trouble = requireNonNullElse(node.trouble, "leaving dead letters")));
        return flow.graph();
    }

    private void add(Report report, Set<Report.Address> types) {
        for (Report.ListenerInfo info : report.listeners()) {
            Tally listener = node(Kind.LISTENER, info.id(), report.application());
            listener.concurrency += info.concurrency() > 0 ? info.concurrency() : report.concurrency();
            listener.trouble =
                    info.paused() ? "paused" : info.tripped() ? "stopped by its circuit breaker" : listener.trouble;
            types.stream().filter(Report.hearing(info.interests())).forEach(heard -> link(type(heard), listener, 0));
        }
        for (Report.ReaderInfo info : report.readers()) {
            Tally reader = node(Kind.valueOf(info.kind().name()), info.name(), report.application());
            // It takes one event at a time, however many instances have it.
            reader.concurrency = 1;
            reader.trouble = info.stuck() ? "stuck" : reader.trouble;
            types.stream().filter(Report.hearing(info.interests())).forEach(heard -> link(type(heard), reader, 0));
        }
        for (Report.Rate rate : report.handled()) {
            Tally listener = listener(rate.actor(), report);
            listener.rate += rate.perSecond();
            listener.failed += rate.failedPerSecond();
            listener.busy += rate.busy();
            link(type(rate.event()), listener, rate.perSecond());
        }
        for (Report.Rate rate : report.published()) {
            Tally publisher = publisher(rate.actor(), report);
            publisher.rate +=
                    publisher.kind == Kind.LISTENER || publisher.kind == Kind.PROJECTOR ? 0 : rate.perSecond();
            type(rate.event()).rate += rate.perSecond();
            link(publisher, type(rate.event()), rate.perSecond());
        }
    }

    private Tally listener(String id, Report report) {
        return report.readers().stream()
                .filter(reader -> reader.listenerIds().contains(id))
                .findFirst()
                .map(reader -> node(Kind.valueOf(reader.kind().name()), reader.name(), report.application()))
                .orElseGet(() -> node(Kind.LISTENER, id, report.application()));
    }

    private Tally publisher(String actor, Report report) {
        String application = report.application();
        if (actor.isEmpty()) {
            return node(Kind.APPLICATION, application, application);
        }
        return actor.startsWith(Traffic.WEBHOOK)
                ? node(Kind.WEBHOOK, actor.substring(Traffic.WEBHOOK.length()), application)
                : listener(actor, report);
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
        String bottleneck = nodes.values().stream()
                .filter(Tally::isBehind)
                .max(Comparator.comparingLong(node -> node.trend.backlog()))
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
                                node.trend.backlog(),
                                node.trend.growth(),
                                node.trouble,
                                node.isInternal(),
                                node.id().equals(bottleneck)))
                        .toList(),
                edges.entrySet().stream()
                        .map(edge ->
                                new Edge(edge.getKey().get(0), edge.getKey().get(1), edge.getValue()))
                        .toList());
    }
}
