package dev.eda.actuator.endpoint;

import dev.eda.actuator.observe.Sampler;
import dev.eda.deliver.PageTokens;
import dev.eda.engine.Engine;
import dev.eda.store.ParkedSearch;
import dev.eda.store.Storage;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The events that wait for a retry, for a paused or missing listener, or behind another. */
record ParkedResource(Engine engine, Sampler sampler) implements EdaResource {

    record Parked(
            String id,
            String listener,
            String state,
            Waits.Why why,
            @Nullable Instant dueAt,
            int attempts,
            @Nullable String exception,
            @Nullable Object message,
            Views.Event event,
            String cursor) {}

    @Override
    public String name() {
        return "parked";
    }

    @Override
    public @Nullable Object read(EdaRequest request) {
        ParkedSearch.Filter filter =
                filter(request.allow("listener", "type", "exception", "key", "tenant", "after", "limit"));
        Storage storage = engine.storage();
        if (storage == null || !request.is()) {
            return request.is() ? new Views.Page<>(List.of(), null, 0L) : null;
        }
        ParkedSearch parked = storage.inspection().parked();
        List<String> groups = List.copyOf(engine.consumers().groups());
        Waits waits = new Waits(engine, sampler.latest());
        List<Parked> page = PageTokens.page(
                groups,
                request.text("after"),
                request.limit(),
                (group, after, max) -> parked.waiting(group, filter, after, max),
                ParkedSearch.Row::id,
                (row, cursor) -> view(row, waits.of(row), cursor, request));
        return Views.Page.of(page, request.limit(), Parked::cursor)
                .counted(
                        request,
                        () -> groups.stream()
                                .mapToLong(group -> parked.countWaiting(group, filter))
                                .sum());
    }

    private ParkedSearch.Filter filter(EdaRequest request) {
        // A key is taken as it is: spaces are part of it.
        String key = request.parameters().get("key");
        if (key != null) {
            request.requireValues("key");
        }
        return new ParkedSearch.Filter(
                request.text("listener"),
                request.text("type"),
                request.text("exception"),
                key,
                Views.tenantOf(request, engine.tenants()));
    }

    private Parked view(ParkedSearch.Row row, Waits.Why why, String cursor, EdaRequest request) {
        String state = row.dueAt() == null ? "held" : row.attempts() > 0 ? "retrying" : "waiting";
        return new Parked(
                Long.toString(row.id()),
                row.listenerId(),
                state,
                why,
                state.equals("retrying") ? row.dueAt() : null,
                row.attempts(),
                row.exceptionClass(),
                request.shown(row.exceptionMessage()),
                Views.listed(engine.reader().asStored(row.received()), request),
                cursor);
    }
}
