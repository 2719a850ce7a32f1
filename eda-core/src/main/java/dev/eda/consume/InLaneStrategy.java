package dev.eda.consume;

import static java.util.Objects.requireNonNull;

import dev.eda.DeadLetterEntry;
import dev.eda.deliver.ConsumerContext;
import dev.eda.deliver.DeadLetterTopic;
import dev.eda.deliver.DecodedEvent;
import dev.eda.deliver.DeliveryPolicy;
import dev.eda.deliver.Dispatcher;
import dev.eda.deliver.InLaneTask;
import dev.eda.deliver.MemoryDeadLetters;
import dev.eda.deliver.PendingEvent;
import dev.eda.listener.Recipient;
import dev.eda.listener.Routes;
import dev.eda.schedule.Scheduler;
import dev.eda.spi.KeyLane;
import dev.eda.spi.Listener;
import dev.eda.store.ParkedEvent.Status;
import dev.eda.workers.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Consuming with no parking: retries wait in their lane, and after the last one the key goes on. */
final class InLaneStrategy implements RetryStrategy {

    private static final Log log = LogFactory.getLog(InLaneStrategy.class);

    private static final Duration STORE_AGAIN = Duration.ofSeconds(2);

    private final Map<FetchedTask, Problem> unstored = new ConcurrentHashMap<>();
    private final Scheduler scheduler;
    private final Supplier<Routes> routes;
    private final ConsumerContext context;
    private final Dispatcher dispatcher;
    private final @Nullable DeadLetterTopic topic;
    private final @Nullable MemoryDeadLetters inMemory;

    /** Without a topic, dead letters stay in memory. */
    InLaneStrategy(
            Scheduler scheduler, Supplier<Routes> routes, ConsumerContext context, @Nullable DeadLetterTopic topic) {
        this.scheduler = scheduler;
        this.routes = routes;
        this.context = context;
        this.topic = topic;
        this.inMemory = topic == null ? context.memoryDeadLetters().newSibling() : null;
        this.dispatcher = new Dispatcher(
                context.delivery(),
                DeliveryPolicy.NONE,
                context.schedule(ConsumerContext.RETRIES_IN_LANE),
                context,
                Listener::isTransactional);
    }

    @Override
    public FetchedTask newTask(FetchedEvent event, Recipient recipient, Window.Slot slot) {
        return new FetchedTask(dispatcher, event, recipient, slot) {

            /** Set while the dead letter waits to be stored. */
            private @Nullable Throwable lastFailure;

            @Override
            protected List<PendingEvent> begin(int max) {
                if (!enterWindow()) {
                    return List.of();
                }
                if (lastFailure == null) {
                    return List.of(this);
                }
                giveUp(status(), lastFailure);
                return List.of();
            }

            /** Giving the partition up instead would deliver all its other events again, for as long as the store fails. */
            @Override
            protected void giveUp(Status dead, Throwable cause) {
                lastFailure = cause;
                if (tryToStore(this, dead, cause)) {
                    handled();
                } else {
                    resumeAt(context.clock().now().plus(STORE_AGAIN), Waiters.LANE);
                }
            }
        };
    }

    private boolean tryToStore(FetchedTask task, Status dead, Throwable cause) {
        if (topic == null) {
            keepInMemory(task.recipient(), task.event(), dead, cause);
            return true;
        }
        try {
            DeadLetterEntry entry = topic.add(
                    task.recipient().listener().id(),
                    task.fetched.received.message(),
                    requireNonNull(dead.failure()),
                    dead.attempts());
            unstored.remove(task);
            context.reporter().report(entry, cause);
            return true;
        } catch (RuntimeException e) {
            Problem problem = Problem.failure(
                    "The dead letter of " + task.event().envelope() + " can't be stored, and holds up its key", e);
            if (unstored.put(task, problem) == null) {
                log.error(problem.text());
            }
            return false;
        }
    }

    private void keepInMemory(Recipient recipient, DecodedEvent event, Status dead, Throwable cause) {
        requireNonNull(inMemory)
                .keep(
                        recipient.listener().id(),
                        event.envelope(),
                        dead.attempts(),
                        cause,
                        () -> scheduler.submit(List.of(new Replay(recipient, event))));
    }

    /** A dead letter from memory, whose event has long been acknowledged. */
    private final class Replay extends InLaneTask {

        private final DecodedEvent event;

        Replay(Recipient recipient, DecodedEvent event) {
            super(
                    dispatcher,
                    KeyLane.of(event.envelope()),
                    recipient,
                    event.envelope().tenant(),
                    0,
                    true);
            this.event = event;
        }

        @Override
        public DecodedEvent event() {
            return event;
        }

        @Override
        protected List<PendingEvent> begin(int max) {
            return List.of(this);
        }

        @Override
        protected void giveUp(Status dead, Throwable cause) {
            keepInMemory(recipient(), event, dead, cause);
            handled();
        }
    }

    @Override
    public Stream<Problem> problems() {
        unstored.keySet().removeIf(task -> task.fetched.window.isAbandoned());
        return unstored.values().stream();
    }

    @Override
    public Routes afterFetch(boolean fetched) {
        return routes.get();
    }

    @Override
    public Routes latestRoutes() {
        return routes.get();
    }

    /** Publishers elsewhere can't be refused, so with no room for dead letters the events wait at their source. */
    @Override
    public boolean wantsMore() {
        return inMemory == null || !inMemory.isFull();
    }
}
