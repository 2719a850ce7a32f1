package dev.eda.actuator.endpoint;

import dev.eda.deliver.PageTokens;
import dev.eda.engine.Engine;
import dev.eda.store.Failure;
import dev.eda.store.ParkedEvent;
import dev.eda.store.Storage;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The events that wait for a retry, for a paused or missing listener, or behind another. */
record ParkedResource(Engine engine) implements EdaResource {

    record Parked(
            String listener,
            String state,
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
        request.allow("listener", "after", "limit");
        Storage storage = engine.storage();
        List<Parked> page = storage == null
                ? List.of()
                : PageTokens.page(
                        List.copyOf(engine.consumers().groups()),
                        request.text("after"),
                        request.limit(),
                        (group, after, max) ->
                                storage.inspection().waiting(group, request.text("listener"), after, max),
                        ParkedEvent::id,
                        (row, cursor) -> view(row, cursor, request));
        return request.is() ? Views.Page.of(page, request.limit(), Parked::cursor) : null;
    }

    private Parked view(ParkedEvent row, String cursor, EdaRequest request) {
        ParkedEvent.Status status = row.status();
        Failure failure = status.failure();
        String state = status.dueAt() == null ? "held" : status.attempts() > 0 ? "retrying" : "waiting";
        return new Parked(
                row.listenerId(),
                state,
                state.equals("retrying") ? status.dueAt() : null,
                status.attempts(),
                failure == null ? null : failure.exceptionClass(),
                failure == null ? null : request.shown(failure.message()),
                Views.listed(engine.reader().asStored(row.received()), request),
                cursor);
    }
}
