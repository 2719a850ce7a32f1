package dev.eda.cqrs.endpoint;

import static java.util.Objects.requireNonNullElse;

import dev.eda.Names;
import dev.eda.actuator.endpoint.EdaRequest;
import dev.eda.actuator.endpoint.EdaResource;
import dev.eda.actuator.endpoint.Views;
import dev.eda.cqrs.Projectors;
import dev.eda.cqrs.aggregate.Repository;
import dev.eda.cqrs.model.SagaModel;
import dev.eda.cqrs.saga.Sagas;
import dev.eda.cqrs.store.Events;
import dev.eda.cqrs.store.StreamStore;
import dev.eda.operate.Audit;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import tools.jackson.databind.util.RawValue;

/** Serves aggregates, sagas and projectors. An aggregate's id is a key, and so counts as a value. */
public record CqrsResource(
        Supplier<List<Repository>> aggregates, List<Sagas> sagas, Projectors projectors, Events events)
        implements EdaResource {

    record Entry(long version, Views.Event event) {}

    record Running(
            String id,
            Instant startedAt,
            @Nullable Object state,
            List<SagaModel.Association> associations,
            Map<String, Instant> deadlines) {}

    @Override
    public String name() {
        return "cqrs";
    }

    @Override
    public @Nullable Object read(EdaRequest request) {
        return switch (String.join("/", request.path())) {
            case "" ->
                Map.of(
                        "aggregates",
                                aggregates.get().stream()
                                        .map(each -> each.model().type())
                                        .toList(),
                        "sagas", sagas.stream().map(each -> each.model().type()).toList(),
                        "projectors", projectors.status());
            case "aggregates" ->
                repository(request.allow("type", "after", "limit"))
                        .map(found -> ids(found, request))
                        .orElse(null);
            case "state" ->
                repository(request.allow("type", "id"))
                        .flatMap(found -> found.show(id(request)))
                        .map(json -> Map.of("state", new RawValue(json)))
                        .orElse(null);
            case "stream" ->
                repository(request.allow("type", "id", "after", "limit"))
                        .map(found -> stream(found, request))
                        .orElse(null);
            case "sagas" ->
                sagas.stream()
                        .filter(each -> each.model().type().equals(request.required("type")))
                        .findFirst()
                        .map(found -> running(found, request.allow("type", "after", "limit")))
                        .orElse(null);
            default -> null;
        };
    }

    @Override
    public @Nullable Object write(EdaRequest request) {
        if (!request.is("reset")) {
            return null;
        }
        String projector = request.allow("projector").required("projector");
        Audit.asked(request.who(), "reset the projector " + projector);
        projectors.reset(projector);
        return Map.of("projectors", projectors.status());
    }

    private Optional<Repository> repository(EdaRequest request) {
        request.requireValues("aggregate");
        return aggregates.get().stream()
                .filter(each -> each.model().type().equals(request.required("type")))
                .findFirst();
    }

    private static String id(EdaRequest request) {
        return Names.check("id", request.parameters().get("id"));
    }

    private Views.Page<String> ids(Repository repository, EdaRequest request) {
        String prefix = repository.streamOf("");
        StreamStore streamStore = events.stores().streamStore();
        List<String> ids = Stream.iterate(
                        streamStore.streamAfter(prefix + request.parameters().getOrDefault("after", "")),
                        next -> next.filter(stream -> stream.startsWith(prefix)).isPresent(),
                        last -> last.flatMap(streamStore::streamAfter))
                .limit(request.limit())
                .map(stream -> stream.orElseThrow().substring(prefix.length()))
                .toList();
        return Views.Page.of(ids, request.limit(), id -> id);
    }

    private Views.Page<Entry> stream(Repository repository, EdaRequest request) {
        String after = requireNonNullElse(request.text("after"), "0");
        Assert.isTrue(after.matches("\\d{1,18}"), "'after' must be a version");
        List<Entry> entries = events.read(repository.streamOf(id(request)), Long.parseLong(after))
                .limit(request.limit())
                .map(stored -> new Entry(stored.version(), Views.listed(stored.event(), request)))
                .toList();
        return Views.Page.of(entries, request.limit(), entry -> Long.toString(entry.version()));
    }

    private static Views.Page<Running> running(Sagas sagas, EdaRequest request) {
        List<Running> found = new ArrayList<>();
        sagas.page(requireNonNullElse(request.text("after"), ""), request.limit())
                .forEach((id, saga) -> {
                    List<SagaModel.Association> associations = saga.associations().stream()
                            .map(each -> new SagaModel.Association(
                                    each.property(), String.valueOf(request.shown(each.value()))))
                            .toList();
                    Map<String, Instant> deadlines = new TreeMap<>();
                    saga.deadlines().forEach((name, deadline) -> deadlines.put(name, deadline.dueAt()));
                    found.add(new Running(
                            id, saga.startedAt(), request.shown(new RawValue(saga.state())), associations, deadlines));
                });
        return Views.Page.of(found, request.limit(), Running::id);
    }
}
