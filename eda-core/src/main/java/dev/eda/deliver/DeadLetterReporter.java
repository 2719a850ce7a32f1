package dev.eda.deliver;

import static java.util.Objects.requireNonNull;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterStore;
import dev.eda.EventEnvelope;
import dev.eda.EventHeaders;
import dev.eda.Redaction;
import dev.eda.spi.Monitor;
import dev.eda.store.Failure;
import dev.eda.store.ParkedEvent;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Makes a new dead letter known: in the log, as an event, and to the application's own {@link DeadLetterStore}s. */
public final class DeadLetterReporter {

    private static final Log log = LogFactory.getLog(DeadLetterReporter.class);

    private final Supplier<List<DeadLetterStore>> stores;

    private final Supplier<Monitor> monitor;
    private final DeadLetterNotices notices;

    public DeadLetterReporter(
            Supplier<List<DeadLetterStore>> stores, Supplier<Monitor> monitor, DeadLetterNotices notices) {
        this.notices = notices;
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

    private static DeadLetterEntry entry(long id, String listenerId, EventEnvelope event, ParkedEvent.Status status) {
        return entry(Long.toString(id), listenerId, event, requireNonNull(status.failure()), status.attempts());
    }

    /** Reports a row that has just become a dead letter. */
    public void report(long id, String listenerId, EventEnvelope event, ParkedEvent.Status status, Throwable cause) {
        report(entry(id, listenerId, event, status), cause);
    }

    /** Makes a row a dead letter by the given write, and reports it. Returns false if the write gives no row's id. */
    public boolean storeAndReport(
            Supplier<OptionalLong> write,
            String listenerId,
            EventEnvelope event,
            ParkedEvent.Status status,
            Throwable cause) {
        Optional<DeadLetterEntry> stored = notices.publishWith(() -> write.get().stream()
                .mapToObj(id -> entry(id, listenerId, event, status))
                .findFirst());
        stored.ifPresent(entry -> tell(entry, cause));
        return stored.isPresent();
    }

    public void report(DeadLetterEntry entry, Throwable cause) {
        tell(entry, cause);
        notices.publish(entry);
    }

    private void tell(DeadLetterEntry entry, Throwable cause) {
        log.error(
                "Listener " + entry.listenerId() + " gave up on " + entry.envelope() + " after " + entry.attempts()
                        + " attempt(s). It is now dead letter " + entry.id() + ".",
                Redaction.of(cause));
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
