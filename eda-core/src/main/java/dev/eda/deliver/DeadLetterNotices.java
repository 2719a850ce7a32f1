package dev.eda.deliver;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLettered;
import dev.eda.EventEnvelope;
import dev.eda.EventHeaders;
import dev.eda.EventLoopException;
import dev.eda.codec.EventClass;
import dev.eda.listener.ListenerRegistry;
import dev.eda.publish.Publisher;
import dev.eda.spi.Monitor;
import dev.eda.spi.Outgoing;
import dev.eda.spi.PublishTarget;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Publishes {@link DeadLettered}. A dead letter never depends on it: a notice that is refused is logged and left out. */
public final class DeadLetterNotices {

    private static final Log log = LogFactory.getLog(DeadLetterNotices.class);

    private final ListenerRegistry listeners;
    private final Supplier<Publisher> publisher;
    private final Supplier<Monitor> monitor;

    public DeadLetterNotices(ListenerRegistry listeners, Supplier<Publisher> publisher, Supplier<Monitor> monitor) {
        this.listeners = listeners;
        this.publisher = publisher;
        this.monitor = monitor;
    }

    /** For a dead letter that has been stored. */
    void publish(DeadLetterEntry entry) {
        try {
            if (hasListener()) {
                publisher.get().publishPrepared(prepare(entry), monitor.get());
            }
        } catch (RuntimeException e) {
            logRefusal(entry, e);
        }
    }

    /** Runs what stores a dead letter in the database, and publishes its notice in the same commit if there is an outbox. */
    Optional<DeadLetterEntry> publishWith(Supplier<Optional<DeadLetterEntry>> store) {
        if (!hasListener()
                || !(publisher.get().targetOf(DeadLettered.DESTINATION) instanceof PublishTarget.InStorage outbox)) {
            Optional<DeadLetterEntry> stored = store.get();
            stored.ifPresent(this::publish);
            return stored;
        }
        List<DeadLetterEntry> stored = new ArrayList<>();
        List<Outgoing> notices = new ArrayList<>();
        outbox.acceptChosenBy(() -> {
            store.get().ifPresent(stored::add);
            stored.forEach(entry -> notices.addAll(prepare(entry)));
            return notices;
        });
        notices.forEach(notice -> monitor.get().published(notice.envelope()));
        return stored.stream().findFirst();
    }

    /** Without one nothing is published, so that the application needs no topic for it. */
    private boolean hasListener() {
        return listeners.listeners().stream()
                .flatMap(listener -> listener.selectors().stream())
                .anyMatch(selector -> selector.eventClasses().contains(DeadLettered.class));
    }

    private List<Outgoing> prepare(DeadLetterEntry entry) {
        EventEnvelope failed = entry.envelope();
        if (failed.destination().equals(DeadLettered.DESTINATION)) {
            return List.of();
        }
        try {
            return List.of(publisher
                    .get()
                    .prepare(EventEnvelope.builder(DeadLettered.DESTINATION, DeadLettered.TYPE)
                            .headers(headersOf(entry))
                            .payload(new DeadLettered(
                                    listeners.group(),
                                    entry.listenerId(),
                                    entry.id(),
                                    failed.eventId(),
                                    failed.eventType(),
                                    entry.exceptionClass(),
                                    entry.exceptionMessage(),
                                    entry.attempts()))
                            .build()));
        } catch (RuntimeException e) {
            logRefusal(entry, e);
            return List.of();
        }
    }

    private static Map<String, String> headersOf(DeadLetterEntry entry) {
        Map<String, String> headers = new LinkedHashMap<>(entry.envelope().headers());
        headers.keySet().removeAll(Set.of(EventHeaders.SENDER, EventHeaders.EXCEPTION, EventClass.CLASS_HEADER));
        headers.putIfAbsent(EventHeaders.CORRELATION_ID, entry.envelope().eventId());
        headers.put(EventHeaders.CAUSATION_ID, entry.envelope().eventId());
        // A listener that is told of a loop must still be able to publish.
        if (entry.exceptionClass().equals(EventLoopException.class.getName())) {
            headers.remove(EventHeaders.CAUSATION_DEPTH);
        }
        return headers;
    }

    private static void logRefusal(DeadLetterEntry entry, RuntimeException cause) {
        log.error("DeadLettered can't be published for dead letter " + entry.id() + ", which EDA still has", cause);
    }
}
