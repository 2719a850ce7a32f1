package dev.eda.spi;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Wakes one waiting thread. A signal that comes before the wait isn't lost, and several count as one. */
public final class Signal {

    private final Semaphore raised = new Semaphore(0);

    public void raise() {
        if (raised.availablePermits() == 0) {
            raised.release();
        }
    }

    /** Returns whether the signal came in time. An interrupt ends the wait and is dropped: loops stop by a flag. */
    public boolean await(Duration max) {
        try {
            boolean came = raised.tryAcquire(TimeUnit.NANOSECONDS.convert(max), TimeUnit.NANOSECONDS);
            raised.drainPermits();
            return came;
        } catch (InterruptedException e) {
            return false;
        }
    }
}
