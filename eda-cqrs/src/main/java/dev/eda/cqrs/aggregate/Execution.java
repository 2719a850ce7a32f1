package dev.eda.cqrs.aggregate;

import dev.eda.EventEnvelope;
import dev.eda.MessageKey;
import dev.eda.cqrs.CommandRejectedException;
import dev.eda.cqrs.model.AggregateModel;
import dev.eda.cqrs.store.Append;
import dev.eda.cqrs.store.Events;
import dev.eda.spi.Outgoing;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** One command on its aggregate, up to the events that are to be stored. */
final class Execution {

    final Repository repository;
    final String stream;

    private final String id;
    private final EventEnvelope command;
    private final Events events;

    private Append append = Append.NONE;
    private boolean decided;
    private @Nullable Throwable failure;

    Execution(Repository repository, EventEnvelope command, Events events) {
        MessageKey key = command.key();
        if (key == null) {
            throw new CommandRejectedException("The command has no key, and so names no "
                    + repository.model().type());
        }
        this.repository = repository;
        this.id = key.partitionKey();
        this.stream = events.qualify(repository.streamOf(id));
        this.command = command;
        this.events = events;
    }

    /**
     * Calls the handler, and applies its events as they will be stored. A failure is kept for {@link #result}, and
     * leaves nothing to append.
     *
     * @param publish runs the interceptors and makes the envelopes
     */
    Append run(Instance instance, Function<List<Object>, List<Outgoing>> publish) {
        AggregateModel model = repository.model();
        long before = instance.head.version();
        try {
            List<Object> decision = model.decide(instance.state, command);
            decided = true;
            List<Outgoing> published = publish.apply(events.keyed(decision, id));
            published.forEach(event -> instance.apply(model, event.envelope(), events.encryption()));
            append = events.appendOf(stream, before, published);
        } catch (RuntimeException | Error e) {
            // A handler may have changed a mutable aggregate before it threw.
            instance.invalid |= decided || !model.javaClass().isRecord();
            failure = e;
        }
        return append;
    }

    boolean hasRun() {
        return decided || failure != null;
    }

    /** Whether its handler has refused it, before anything was published. */
    boolean isRejected() {
        return !decided && failure instanceof CommandRejectedException;
    }

    Append result() {
        if (failure != null) {
            ReflectionUtils.rethrowRuntimeException(failure);
        }
        return append;
    }
}
