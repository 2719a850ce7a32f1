package dev.eda.consume;

import dev.eda.deliver.Arrival;
import dev.eda.deliver.Delivery;
import dev.eda.deliver.MemoryDeadLetters;
import dev.eda.deliver.RetrySchedule;
import dev.eda.listener.Recipient;
import dev.eda.listener.Routes;
import dev.eda.spi.Workload;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Supplier;

/** Consuming by oneself: nothing is stored, so retries wait in their lane and dead letters stay in memory. */
final class BroadcastMode implements GroupConsumer.Mode {

    private final GroupConsumer consumer;
    private final Supplier<Routes> routes;
    private final MemoryDeadLetters deadLetters;
    private final InLaneDispatcher dispatcher;

    BroadcastMode(GroupConsumer consumer, Supplier<Routes> routes, Delivery delivery, ConsumerContext context) {
        this.consumer = consumer;
        this.routes = routes;
        this.deadLetters = context.memoryDeadLetters();
        this.dispatcher = new InLaneDispatcher(
                delivery,
                new RetrySchedule(context.retries(), ConsumerContext.RETRIES_IN_LANE),
                context.clock(),
                this::giveUp);
    }

    private void giveUp(Recipient recipient, Arrival event, int attempts, Throwable failure) {
        Work replay = new Work.Action(Work.laneOf(event.envelope()), () -> dispatcher.replay(recipient, event));
        deadLetters.keep(
                recipient.listener().id(),
                event.envelope(),
                attempts,
                failure,
                () -> consumer.lanes().submit(List.of(replay)));
    }

    @Override
    public Dispatcher dispatcher() {
        return dispatcher;
    }

    @Override
    public Routes afterFetch(Windows windows, boolean fetched) {
        return routes.get();
    }

    @Override
    public Duration submitDue(Windows windows, Lanes lanes) {
        return ChronoUnit.FOREVER.getDuration();
    }

    /** Publishers elsewhere can't be refused, so with no room for dead letters the events wait at their source. */
    @Override
    public boolean wantsMore() {
        return !deadLetters.isFull();
    }

    @Override
    public Workload workload(Windows windows) {
        return Workload.IDLE;
    }
}
