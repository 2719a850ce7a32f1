package dev.eda.cqrs.saga;

import dev.eda.cqrs.SagaContext;
import dev.eda.cqrs.model.SagaModel;
import dev.eda.privacy.KeyScope;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.springframework.util.Assert;

/** Collects what one call of a handler asks for. */
final class SagaStep implements SagaContext {

    final Set<SagaModel.Association> associations;
    final Map<String, SagaState.Deadline> deadlines;
    final List<Object> commands = new ArrayList<>();
    boolean ended;

    private final SagaModel model;
    private final InstantSource clock;

    SagaStep(SagaModel model, SagaState before, InstantSource clock) {
        this.model = model;
        this.clock = clock;
        this.associations = new LinkedHashSet<>(before.associations());
        this.deadlines = new TreeMap<>(before.deadlines());
    }

    @Override
    public void send(Object command) {
        commands.add(command);
    }

    @Override
    public void associate(String property, Object value) {
        Assert.isTrue(
                model.associatesBy(property),
                () -> model.javaClass().getName() + " has no @SagaHandler that is associated by '" + property + "'");
        SagaModel.Association association = SagaModel.Association.of(property, value);
        Assert.isTrue(
                KeyScope.keysOfCopy(association.value()).isEmpty(),
                () -> "An association is stored in the clear, so '" + property + "' can't be a personal value");
        associations.add(association);
    }

    @Override
    public void dissociate(String property, Object value) {
        associations.remove(SagaModel.Association.of(property, value));
    }

    @Override
    public void schedule(String deadline, Duration after) {
        Assert.isTrue(
                model.hasDeadline(deadline),
                () -> model.javaClass().getName() + " has no @DeadlineHandler(\"" + deadline + "\")");
        deadlines.put(deadline, new SagaState.Deadline(UUID.randomUUID().toString(), now().plus(after)));
    }

    @Override
    public void cancel(String deadline) {
        deadlines.remove(deadline);
    }

    @Override
    public void end() {
        ended = true;
    }

    @Override
    public Instant now() {
        return clock.instant();
    }
}
