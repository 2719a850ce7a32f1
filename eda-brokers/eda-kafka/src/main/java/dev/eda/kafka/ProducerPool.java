package dev.eda.kafka;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.Producer;
import org.jspecify.annotations.Nullable;

/**
 * The producers of one instance. A batch that fails has to close its producer, which fails every other send that is
 * using it. So sends share a producer only if the same topics can make them close it. An idle producer is reused for any
 * topics, so there are only as many as have been needed at the same time. Thread-safe.
 */
final class ProducerPool implements AutoCloseable {

    /** One place in the pool. Its producer is created when it is first needed, and again after it has been abandoned. */
    final class Entry {

        private final AtomicReference<@Nullable Producer<byte[], byte[]>> current = new AtomicReference<>();

        // The pool's lock guards these two.
        private Set<String> topics = Set.of();
        private int borrowers;

        synchronized Producer<byte[], byte[]> producer() {
            Producer<byte[], byte[]> producer = current.get();
            if (producer == null) {
                producer = factory.get();
                current.set(producer);
            }
            return producer;
        }

        /** Closes the producer at once, which fails the records that it still has. */
        void abandon(@Nullable Producer<byte[], byte[]> producer) {
            if (producer != null && current.compareAndSet(producer, null)) {
                producer.close(Duration.ZERO);
            }
        }
    }

    private final Supplier<Producer<byte[], byte[]>> factory;
    private final List<Entry> entries = new CopyOnWriteArrayList<>();

    ProducerPool(Supplier<Producer<byte[], byte[]>> factory) {
        this.factory = factory;
    }

    /** Lends an entry to a send that abandons its producer if one of these topics fails. */
    synchronized Entry borrow(Set<String> topics) {
        Entry chosen = null;
        for (Entry entry : entries) {
            if (entry.borrowers > 0 ? entry.topics.equals(topics) : chosen == null) {
                chosen = entry;
            }
        }
        if (chosen == null) {
            chosen = new Entry();
            entries.add(chosen);
        }
        chosen.topics = topics;
        chosen.borrowers++;
        return chosen;
    }

    synchronized void giveBack(Entry entry) {
        entry.borrowers--;
    }

    @Override
    public void close() {
        entries.forEach(entry -> entry.abandon(entry.current.get()));
    }
}
