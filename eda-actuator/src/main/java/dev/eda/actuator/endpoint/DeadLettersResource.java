package dev.eda.actuator.endpoint;

import static java.util.Objects.requireNonNull;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.EdaOperations;
import dev.eda.actuator.observe.Sampler;
import dev.eda.deliver.AllDeadLetters;
import dev.eda.engine.Engine;
import dev.eda.store.Cause;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Dead letters: by cause, in pages and one by one; and replaying and discarding them. */
record DeadLettersResource(Engine engine, EdaOperations operations, Sampler sampler) implements EdaResource {

    record DeadLetter(
            String id,
            String listener,
            String exception,
            @Nullable Object message,
            int attempts,
            Instant failedAt,
            long held,
            Views.Event event,
            @Nullable String stackTrace,
            @Nullable String cursor) {}

    record Causes(long total, List<Cause> causes) {}

    @Override
    public String name() {
        return "dead-letters";
    }

    @Override
    public @Nullable Object read(EdaRequest request) {
        AllDeadLetters all = engine.deadLetters();
        if (request.is()) {
            List<DeadLetter> page =
                    all.page(filter(request, "after", "limit"), request.text("after"), request.limit()).stream()
                            .map(listed -> letter(
                                    listed.entry(),
                                    listed.held(),
                                    Views.listed(listed.entry().envelope(), request),
                                    null,
                                    listed.cursor(),
                                    request))
                            .toList();
            return Views.Page.of(page, request.limit(), letter -> requireNonNull(letter.cursor()));
        }
        if (request.is("causes")) {
            List<Cause> causes = all.causes(filter(request));
            return new Causes(causes.stream().mapToLong(Cause::count).sum(), causes);
        }
        return request.path().size() != 1
                ? null
                : all.find(request.path().get(0))
                        .map(entry -> letter(
                                entry,
                                all.heldBehind(entry.id()),
                                Views.whole(entry.envelope(), request),
                                Views.stackTrace(entry.exceptionClass(), entry.stackTrace(), request),
                                null,
                                request))
                        .orElse(null);
    }

    private static DeadLetter letter(
            DeadLetterEntry entry,
            long held,
            Views.Event event,
            @Nullable String stackTrace,
            @Nullable String cursor,
            EdaRequest request) {
        return new DeadLetter(
                entry.id(),
                entry.listenerId(),
                entry.exceptionClass(),
                request.shown(entry.exceptionMessage()),
                entry.attempts(),
                entry.failedAt(),
                held,
                event,
                stackTrace,
                cursor);
    }

    @Override
    public @Nullable Object write(EdaRequest request) {
        boolean replay = request.is("replay");
        if (!replay && !request.is("discard")) {
            return null;
        }
        EdaOperations asUser = operations.by(request.who());
        DeadLetterFilter filter = filter(request, "id", "all");
        boolean everything = filter.equals(DeadLetterFilter.all());
        String id = request.text("id");
        if (id != null) {
            Assert.isTrue(everything, "Give an id or a filter, and not both");
            boolean found = replay ? asUser.replay(id) : asUser.discard(id);
            sampler.refresh();
            return found ? Map.of(replay ? "replayed" : "discarded", 1) : null;
        }
        Assert.isTrue(
                replay || !everything || Boolean.parseBoolean(request.text("all")),
                "To discard every dead letter, send \"all\": true");
        return JobsResource.started(replay ? asUser.replay(filter) : asUser.discard(filter), sampler);
    }

    private static DeadLetterFilter filter(EdaRequest request, String... others) {
        request.allow(Stream.concat(
                        Stream.of("listener", "exception", "type", "destination", "key", "header", "from", "until"),
                        Stream.of(others))
                .toArray(String[]::new));
        // A key is taken as it is: spaces are part of it.
        String key = request.parameters().get("key");
        String header = request.text("header");
        if (key != null || header != null) {
            request.requireValues("key or header");
        }
        Assert.isTrue(header == null || header.indexOf('=') > 0, "'header' must be name=value");
        return new DeadLetterFilter(
                request.text("listener"),
                request.text("type"),
                request.text("destination"),
                key,
                header == null
                        ? Map.of()
                        : Map.of(header.substring(0, header.indexOf('=')), header.substring(header.indexOf('=') + 1)),
                request.text("exception"),
                request.time("from"),
                request.time("until"),
                request.text("tenant"));
    }
}
