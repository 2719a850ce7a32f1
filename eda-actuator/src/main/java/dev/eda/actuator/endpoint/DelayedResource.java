package dev.eda.actuator.endpoint;

import dev.eda.deliver.PageTokens;
import dev.eda.engine.Engine;
import dev.eda.store.Inspection;
import dev.eda.store.Storage;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The events in the database whose {@code deliverAt} is still ahead. */
record DelayedResource(Engine engine) implements EdaResource {

    record Delayed(Instant dueAt, Views.Event event, String cursor) {}

    @Override
    public String name() {
        return "delayed";
    }

    @Override
    public @Nullable Object read(EdaRequest request) {
        request.allow("after", "limit");
        Storage storage = engine.storage();
        List<Delayed> page = storage == null
                ? List.of()
                : PageTokens.page(
                        List.copyOf(engine.providers().all().keySet()),
                        request.text("after"),
                        request.limit(),
                        storage.inspection()::delayed,
                        Inspection.Delayed::id,
                        (row, cursor) -> new Delayed(
                                row.dueAt(),
                                Views.listed(
                                        engine.reader()
                                                .asStored(new Received(
                                                        new Partition("delayed", 0), 0, row.message(), row.dueAt())),
                                        request),
                                cursor));
        return request.is() ? Views.Page.of(page, request.limit(), Delayed::cursor) : null;
    }
}
