package dev.eda.actuator.endpoint;

import static java.util.Objects.requireNonNull;

import dev.eda.actuator.observe.RecentEvents;
import dev.eda.engine.Engine;
import dev.eda.store.Inspection;
import dev.eda.store.Storage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Searches the database's log, and what this instance has lately published and handled. */
record EventsResource(Engine engine, RecentEvents recent) implements EdaResource {

    /** The attempts are those that this instance remembers, oldest first. */
    record Hit(Views.Event event, List<RecentEvents.Attempt> attempts) {}

    /**
     * What has been found so far. A large log takes several calls, some of which may find nothing.
     *
     * @param log whether there is a log to search
     */
    record Hits(List<Hit> items, @Nullable String next, double searched, boolean log) {}

    @Override
    public String name() {
        return "events";
    }

    @Override
    public @Nullable Object read(EdaRequest request) {
        if (!request.is()) {
            return null;
        }
        request.allow("id", "key", "type", "correlation", "after", "limit");
        List<Inspection.Field> fields = Stream.of(Inspection.Field.values())
                .filter(field -> request.parameters().containsKey(parameter(field)))
                .toList();
        Assert.isTrue(fields.size() <= 1, "Search by one of id, key, type and correlation");
        if (fields.isEmpty()) {
            return new Hits(
                    withAttempts(remembered(summary -> true, request, new LinkedHashMap<>())), null, 1, hasLog());
        }
        Inspection.Field field = fields.get(0);
        String value = field == Inspection.Field.KEY
                ? requireNonNull(request.parameters().get("key"))
                : request.required(parameter(field));
        if (field == Inspection.Field.KEY
                || (field == Inspection.Field.CORRELATION && !RecentEvents.Summary.isEventId(value))) {
            request.requireValues(parameter(field));
        }
        return search(field, value, request);
    }

    private Hits search(Inspection.Field field, String value, EdaRequest request) {
        Inspection.Found found = hasLog()
                ? requireNonNull(engine.storage())
                        .inspection()
                        .search(field, value, request.text("after"), request.limit())
                : new Inspection.Found(List.of(), null, 1);
        Map<String, Views.Event> events = new LinkedHashMap<>();
        found.events().stream()
                .map(engine.reader()::asStored)
                .filter(event -> RecentEvents.Summary.of(event).matches(field, value))
                .forEach(event -> events.put(
                        event.eventId(),
                        field == Inspection.Field.ID ? Views.whole(event, request) : Views.listed(event, request)));
        if (request.text("after") == null) {
            remembered(
                    summary -> summary.matches(field, value)
                            && !engine.settings()
                                    .providerOf(summary.destination())
                                    .equals(Storage.PROVIDER),
                    request,
                    events);
        }
        return new Hits(withAttempts(events), found.next(), found.searched(), hasLog());
    }

    private Map<String, Views.Event> remembered(
            Predicate<RecentEvents.Summary> wanted, EdaRequest request, Map<String, Views.Event> events) {
        recent.steps()
                .map(RecentEvents.Step::event)
                .filter(wanted)
                .distinct()
                .limit(request.limit())
                .forEach(summary -> events.putIfAbsent(summary.id(), Views.event(summary, request, null, null)));
        return events;
    }

    private List<Hit> withAttempts(Map<String, Views.Event> events) {
        Map<String, Deque<RecentEvents.Attempt>> attempts = new HashMap<>();
        recent.steps().forEach(step -> {
            if (step.attempt() != null && events.containsKey(step.event().id())) {
                attempts.computeIfAbsent(step.event().id(), unused -> new ArrayDeque<>())
                        .addFirst(step.attempt());
            }
        });
        return events.values().stream()
                .map(event -> new Hit(event, List.copyOf(attempts.getOrDefault(event.id(), new ArrayDeque<>()))))
                .toList();
    }

    private boolean hasLog() {
        return engine.providers().all().containsKey(Storage.PROVIDER);
    }

    private static String parameter(Inspection.Field field) {
        return field.name().toLowerCase(Locale.ROOT);
    }
}
