package dev.eda.consume;

import dev.eda.deliver.Attempt;
import dev.eda.deliver.DecodedEvent;
import dev.eda.deliver.Delivery;
import dev.eda.deliver.Outcome;
import dev.eda.deliver.RetrySchedule;
import dev.eda.listener.Recipient;
import dev.eda.spi.EngineClock;
import dev.eda.spi.Received;
import java.time.Duration;
import java.util.List;

/** Where there is no parking: retries wait in the lane, and after the last one the key goes on. */
public final class InLaneDispatcher implements Dispatcher {

    @FunctionalInterface
    public interface GiveUp {
        void accept(Recipient recipient, DecodedEvent event, int attempts, Throwable failure);
    }

    @FunctionalInterface
    interface Pause {
        /** Waits before a retry, and returns false to give up instead. */
        boolean take(DecodedEvent event, Duration wait);
    }

    private final Delivery delivery;
    private final RetrySchedule schedule;
    private final Pause pause;
    private final GiveUp giveUp;

    public InLaneDispatcher(Delivery delivery, RetrySchedule schedule, EngineClock clock, GiveUp giveUp) {
        this(delivery, schedule, (Pause) (event, wait) -> sleep(clock, wait), giveUp);
    }

    InLaneDispatcher(Delivery delivery, RetrySchedule schedule, Pause pause, GiveUp giveUp) {
        this.delivery = delivery;
        this.schedule = schedule;
        this.pause = pause;
        this.giveUp = giveUp;
    }

    @Override
    public void deliver(Recipient recipient, DecodedEvent event) {
        Received source = event.source();
        deliver(
                recipient,
                event,
                source != null && source.replayFor() != null ? Attempt.FIRST_OF_REPLAY : Attempt.FIRST);
    }

    @Override
    public boolean tryBatch(Recipient recipient, List<DecodedEvent> events) {
        return delivery.attempt(recipient.listener(), events) instanceof Outcome.Handled;
    }

    /** The same retries, with another end. */
    public Dispatcher givingUpTo(GiveUp other) {
        return new InLaneDispatcher(delivery, schedule, pause, other);
    }

    public void replay(Recipient recipient, DecodedEvent event) {
        deliver(recipient, event, Attempt.FIRST_OF_REPLAY);
    }

    private void deliver(Recipient recipient, DecodedEvent event, Attempt first) {
        Attempt attempt = first;
        while (delivery.attempt(recipient, event, attempt) instanceof Outcome.Failed failed) {
            Throwable failure = failed.cause();
            if (failure instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            Duration wait = schedule.after(recipient.listener(), event.envelope(), attempt, failure);
            if (wait == null || !pause.take(event, wait)) {
                giveUp.accept(recipient, event, attempt.number(), failure);
                return;
            }
            attempt = attempt.next();
        }
    }

    /** The thread may be a publisher's, whose interrupt must end the wait and stay set. */
    private static boolean sleep(EngineClock clock, Duration wait) {
        try {
            clock.sleep(wait);
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
