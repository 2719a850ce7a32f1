package dev.eda.workers;

import java.time.Duration;

/** Wakes one waiting thread. A signal that comes before the wait isn't lost, and several count as one. */
public interface Signal {

    void raise();

    /** Returns whether the signal came in time. An interrupt ends the wait and is dropped, since loops stop by a flag. */
    boolean await(Duration max);
}
