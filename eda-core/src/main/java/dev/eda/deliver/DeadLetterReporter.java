package dev.eda.deliver;

import static java.util.Objects.requireNonNull;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterStore;
import dev.eda.EventEnvelope;
import dev.eda.EventHeaders;
import dev.eda.spi.Monitor;
import dev.eda.store.Failure;
import dev.eda.store.ParkedEvent;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Makes a new dead letter known: in the log, and to the application's own {@link DeadLetterStore}s. */
public final class DeadLetterReporter {

    private static final Log log = LogFactory.getLog(DeadLetterReporter.class);

    private final Supplier<List<DeadLetterStore>> stores;

    private final Supplier<Monitor> monitor;

    public DeadLetterReporter(Supplier<List<DeadLetterStore>> stores, Supplier<Monitor> monitor) {
        this.monitor = monitor;
        this.stores = stores;
    }

    public static DeadLetterEntry entry(
            String id, String listenerId, EventEnvelope event, Failure failure, int attempts) {
        return new DeadLetterEntry(
                id,
                listenerId,
                event.withHeaders(Map.of(
                        EventHeaders.ORIGINAL_TOPIC, event.destination(), EventHeaders.EXCEPTION, failure.message())),
                failure.exceptionClass(),
                failure.message(),
                failure.stackTrace(),
                attempts,
                failure.at());
    }

    /** Reports a row that has just become a dead letter. */
    public void report(long id, String listenerId, EventEnvelope event, ParkedEvent.Status status, Throwable cause) {
        report(entry(Long.toString(id), listenerId, event, requireNonNull(status.failure()), status.attempts()), cause);
    }

    public void report(DeadLetterEntry entry, Throwable cause) {
        log.error(
                "Listener " + entry.listenerId() + " gave up on " + entry.envelope() + " after " + entry.attempts()
                        + " attempt(s). It is now dead letter " + entry.id() + ".",
                cause);
        monitor.get().deadLettered(entry);
        for (DeadLetterStore store : stores.get()) {
            try {
                store.store(entry);
            } catch (Throwable e) {
                log.error("The DeadLetterStore refused dead letter " + entry.id() + ", which EDA still has", e);
            }
        }
    }
}
