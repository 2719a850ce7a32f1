package dev.eda.memory;

import dev.eda.EventEnvelope;
import dev.eda.consume.Lanes;
import dev.eda.consume.Work;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** A publisher's place behind the events of the same keys that were committed earlier and are still in their lanes. */
final class KeyBarrier {

    private static final Log log = LogFactory.getLog(KeyBarrier.class);

    private final List<EventEnvelope> events;
    private final CountDownLatch passed;

    private KeyBarrier(List<EventEnvelope> events, CountDownLatch passed) {
        this.events = events;
        this.passed = passed;
    }

    static KeyBarrier reserve(Lanes lanes, List<EventEnvelope> events) {
        List<Object> busy = lanes.pending() == 0
                ? List.of()
                : events.stream()
                        .map(Work::laneOf)
                        .distinct()
                        .filter(lanes::isInUse)
                        .toList();
        CountDownLatch passed = new CountDownLatch(busy.size());
        if (!busy.isEmpty()) {
            lanes.submit(busy.stream()
                    .map(lane -> new Work.Action(lane, passed::countDown))
                    .toList());
        }
        return new KeyBarrier(events, passed);
    }

    /** Returns false if it gave up. */
    boolean await() {
        try {
            if (passed.getCount() == 0 || passed.await(Admission.DEADLOCK_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
                return true;
            }
            log.warn("An earlier event of the same key is still being handled, so " + events.get(0)
                    + " will follow it in the"
                    + " background. Its listener may be waiting for this thread; eda.provider=executor avoids that.");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return false;
    }
}
