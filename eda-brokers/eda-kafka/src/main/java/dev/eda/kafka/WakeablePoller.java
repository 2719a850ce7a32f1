package dev.eda.kafka;

import java.time.Duration;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.errors.WakeupException;

/**
 * Polls a consumer so that another thread can end the wait. Kafka's own wake-up fails whichever call comes next, a
 * commit too, so it is only used while a poll is really waiting.
 */
final class WakeablePoller {

    private final KafkaConsumer<byte[], byte[]> consumer;
    private boolean waiting;
    private boolean woken;

    WakeablePoller(KafkaConsumer<byte[], byte[]> consumer) {
        this.consumer = consumer;
    }

    ConsumerRecords<byte[], byte[]> poll(Duration wait) {
        try {
            return consumer.poll(beginWaiting() ? wait : Duration.ZERO);
        } catch (WakeupException e) {
            return ConsumerRecords.empty();
        } finally {
            setWaiting(false);
        }
    }

    /** Makes calls that must not be cut short, also from inside a poll. They have to be safe to repeat. */
    <T> T withoutWakeUps(Supplier<T> calls) {
        boolean wasWaiting = setWaiting(false);
        try {
            return calls.get();
        } catch (WakeupException earlier) {
            wakeUp();
            return calls.get();
        } finally {
            if (wasWaiting && !beginWaiting()) {
                consumer.wakeup();
            }
        }
    }

    synchronized void wakeUp() {
        if (waiting) {
            waiting = false;
            consumer.wakeup();
        } else {
            woken = true;
        }
    }

    private synchronized boolean beginWaiting() {
        waiting = !woken;
        woken = false;
        return waiting;
    }

    private synchronized boolean setWaiting(boolean next) {
        boolean before = waiting;
        waiting = next;
        return before;
    }
}
