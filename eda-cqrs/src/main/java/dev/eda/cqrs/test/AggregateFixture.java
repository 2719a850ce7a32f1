package dev.eda.cqrs.test;

import dev.eda.cqrs.CommandRejectedException;
import dev.eda.cqrs.model.AggregateModel;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Given events, when a command, then events or a rejection. Each {@code then} throws an {@link AssertionError} if it isn't so. */
public final class AggregateFixture {

    private final AggregateModel model;
    private @Nullable Object state;
    private @Nullable List<Object> events;
    private @Nullable CommandRejectedException rejection;

    private AggregateFixture(AggregateModel model) {
        this.model = model;
    }

    /** With the beans that its handlers take. */
    public static AggregateFixture of(Class<?> aggregate, Object... beans) {
        return new AggregateFixture(new AggregateModel(aggregate, Fixtures.beans(beans)));
    }

    public AggregateFixture given(Object... past) {
        for (Object event : past) {
            state = model.evolve(state, Fixtures.envelope(event, Instant.now()));
        }
        return this;
    }

    /** Its events are applied, so that another command can follow. */
    public AggregateFixture when(Object command) {
        List<String> before = Fixtures.describe(Stream.ofNullable(state).toList());
        rejection = null;
        events = List.of();
        try {
            events = model.decide(state, Fixtures.envelope(command, Instant.now()));
        } catch (CommandRejectedException e) {
            rejection = e;
        }
        if (!before.equals(Fixtures.describe(Stream.ofNullable(state).toList()))) {
            throw new AssertionError(
                    "The command's handler has changed the aggregate. Only an @EventSourcingHandler may, or the change is lost at the next load.");
        }
        return given(events.toArray());
    }

    public AggregateFixture thenEvents(Object... expected) {
        Assert.state(events != null, "Call when(command) first");
        if (rejection != null) {
            throw new AssertionError("The command was rejected: " + rejection.getMessage(), rejection);
        }
        Fixtures.expect("events", List.of(expected), events);
        return this;
    }

    public AggregateFixture thenRejected(String reason) {
        Assert.state(events != null, "Call when(command) first");
        if (rejection == null || !reason.equals(rejection.getMessage())) {
            throw new AssertionError("Expected the rejection '" + reason + "', but got "
                    + (rejection == null ? Fixtures.describe(events) : "'" + rejection.getMessage() + "'"));
        }
        return this;
    }

    public AggregateFixture thenState(Object expected) {
        Fixtures.expect("state", List.of(expected), Stream.ofNullable(state).toList());
        return this;
    }
}
