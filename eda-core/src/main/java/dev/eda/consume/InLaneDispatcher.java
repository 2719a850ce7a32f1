package dev.eda.consume;

import dev.eda.deliver.Arrival;
import dev.eda.deliver.Attempt;
import dev.eda.deliver.Delivery;
import dev.eda.deliver.RetrySchedule;
import dev.eda.listener.Recipient;
import dev.eda.spi.EngineClock;
import java.time.Duration;

/** Where there is no parking: retries wait in the lane, and after the last one the key goes on. */
public final class InLaneDispatcher implements Dispatcher {

    @FunctionalInterface
    public interface GiveUp {
        void accept(Recipient recipient, Arrival event, int attempts, Throwable failure);
    }

    private final Delivery delivery;
    private final RetrySchedule schedule;
    private final EngineClock clock;
    private final GiveUp giveUp;

    public InLaneDispatcher(Delivery delivery, RetrySchedule schedule, EngineClock clock, GiveUp giveUp) {
        this.delivery = delivery;
        this.schedule = schedule;
        this.clock = clock;
        this.giveUp = giveUp;
    }

    @Override
    public void deliver(Recipient recipient, Arrival event) {
        deliver(recipient, event, Attempt.FIRST);
    }

    /** The same retries, with another end. */
    public Dispatcher givingUpTo(GiveUp other) {
        return new InLaneDispatcher(delivery, schedule, clock, other);
    }

    public void replay(Recipient recipient, Arrival event) {
        deliver(recipient, event, Attempt.FIRST_OF_REPLAY);
    }

    private void deliver(Recipient recipient, Arrival event, Attempt first) {
        Attempt attempt = first;
        Throwable failure;
        while ((failure = delivery.attempt(recipient, event, attempt)) != null) {
            if (failure instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            Duration wait = schedule.after(recipient.listener(), event.envelope(), attempt, failure);
            if (wait == null || !sleep(wait)) {
                giveUp.accept(recipient, event, attempt.number(), failure);
                return;
            }
            attempt = attempt.next();
        }
    }

    /** The thread may be a publisher's, whose interrupt must end the wait and stay set. */
    private boolean sleep(Duration wait) {
        try {
            clock.sleep(wait);
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
