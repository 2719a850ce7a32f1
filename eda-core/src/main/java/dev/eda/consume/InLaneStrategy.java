package dev.eda.consume;

import static java.util.Objects.requireNonNull;

import dev.eda.deliver.ConsumerContext;
import dev.eda.deliver.DecodedEvent;
import dev.eda.deliver.Delivery;
import dev.eda.deliver.MemoryDeadLetters;
import dev.eda.deliver.RetrySchedule;
import dev.eda.listener.Recipient;
import dev.eda.listener.Routes;
import dev.eda.spi.Problem;
import dev.eda.spi.Workload;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Consuming with no parking: retries wait in their lane, and after the last one the key goes on. */
final class InLaneStrategy implements RetryStrategy {

    private static final Log log = LogFactory.getLog(InLaneStrategy.class);
    private static final Duration STORE_AGAIN = Duration.ofSeconds(2);

    private final Map<Object, Problem> unstored = new ConcurrentHashMap<>();
    private final GroupConsumer consumer;
    private final Supplier<Routes> routes;
    private final ConsumerContext context;
    private final InLaneDispatcher dispatcher;
    private final @Nullable MemoryDeadLetters inMemory;

    /** Without a {@code giveUp}, dead letters stay in memory. */
    InLaneStrategy(
            GroupConsumer consumer,
            Supplier<Routes> routes,
            Delivery delivery,
            ConsumerContext context,
            InLaneDispatcher.@Nullable GiveUp giveUp) {
        this.consumer = consumer;
        this.routes = routes;
        this.context = context;
        this.inMemory = giveUp == null ? context.memoryDeadLetters().newSibling() : null;
        this.dispatcher = new InLaneDispatcher(
                delivery,
                new RetrySchedule(context.retries(), ConsumerContext.RETRIES_IN_LANE),
                this::pause,
                giveUp != null ? persistently(giveUp) : this::keepInMemory);
    }

    /** Giving the partition up instead would deliver all its other events again, for as long as the store fails. */
    private InLaneDispatcher.GiveUp persistently(InLaneDispatcher.GiveUp store) {
        return (recipient, event, attempts, failure) -> {
            BooleanSupplier gone = consumer.watch(requireNonNull(event.source()).partition());
            Object lane = new Object();
            try {
                while (!tryToStore(lane, event, () -> store.accept(recipient, event, attempts, failure))) {
                    sleep(STORE_AGAIN, gone);
                }
            } finally {
                unstored.remove(lane);
            }
        };
    }

    private boolean tryToStore(Object lane, DecodedEvent event, Runnable store) {
        try {
            store.run();
            return true;
        } catch (RuntimeException e) {
            Problem problem = Problem.failure(
                    "The dead letter of " + event.envelope() + " can't be stored, and holds up its key", e);
            if (unstored.put(lane, problem) == null) {
                log.error(problem.text());
            }
            return false;
        }
    }

    @Override
    public Collection<Problem> problems() {
        return unstored.values();
    }

    /** Once the partition has gone to another instance, that one makes the retries. */
    private boolean pause(DecodedEvent event, Duration wait) {
        sleep(
                wait,
                inMemory != null
                        ? () -> false
                        : consumer.watch(requireNonNull(event.source()).partition()));
        return true;
    }

    private void sleep(Duration wait, BooleanSupplier gone) {
        // The thread is EDA's own, so an interrupt is only something that the listener left behind.
        Thread.interrupted();
        try {
            context.clock().sleep(wait, gone);
        } catch (InterruptedException e) {
            return;
        }
        Assert.state(!gone.getAsBoolean(), "The partition has gone");
    }

    private void keepInMemory(Recipient recipient, DecodedEvent event, int attempts, Throwable failure) {
        Work replay = new Work.Action(Work.laneOf(event.envelope()), () -> dispatcher.replay(recipient, event));
        requireNonNull(inMemory)
                .keep(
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
        return inMemory == null || !inMemory.isFull();
    }

    @Override
    public Workload workload(Windows windows) {
        return Workload.IDLE;
    }
}
