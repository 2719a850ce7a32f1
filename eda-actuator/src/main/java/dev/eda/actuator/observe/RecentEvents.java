package dev.eda.actuator.observe;

import dev.eda.DeliveryContext;
import dev.eda.EventEnvelope;
import dev.eda.EventHeaders;
import dev.eda.MessageKey;
import dev.eda.Names;
import dev.eda.spi.Monitor;
import dev.eda.store.Inspection;
import dev.eda.workers.EngineClock;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The last things that happened on this instance, without payloads. Brokers and memory have no log to search. Thread-safe. */
public final class RecentEvents implements Monitor {

    private static final int CAPACITY = 10_000;
    private static final Pattern A_UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    /** What identifies an event, and links it to others. */
    public record Summary(
            String id,
            String type,
            String destination,
            @Nullable String key,
            Instant timestamp,
            @Nullable String sender,
            @Nullable String correlationId,
            @Nullable String causationId) {

        public static Summary of(EventEnvelope event) {
            MessageKey key = event.key();
            return new Summary(
                    event.eventId(),
                    event.eventType(),
                    event.destination(),
                    key == null ? null : key.partitionKey(),
                    event.timestamp(),
                    header(event, EventHeaders.SENDER),
                    header(event, EventHeaders.CORRELATION_ID),
                    header(event, EventHeaders.CAUSATION_ID));
        }

        /** A header can be of any length, and thousands of these are kept. */
        private static @Nullable String header(EventEnvelope event, String name) {
            String value = event.headers().get(name);
            return value == null || value.length() > Names.MAX_LENGTH ? null : value;
        }

        /** A correlation id is an event's id unless the application has set one, which might say something about a person. */
        public static boolean isEventId(String correlationId) {
            return correlationId.length() == 36 && A_UUID.matcher(correlationId).matches();
        }

        public boolean matches(Inspection.Field field, String value) {
            return value.equals(
                    switch (field) {
                        case ID -> id;
                        case KEY -> key;
                        case TYPE -> type;
                        case CORRELATION -> correlationId;
                    });
        }
    }

    public record Attempt(
            String listener,
            int attempt,
            Instant endedAt,
            double millis,
            @Nullable String exception) {}

    /** The attempt is null for a publication. */
    public record Step(Summary event, @Nullable Attempt attempt) {}

    private final AtomicReferenceArray<@Nullable Step> ring = new AtomicReferenceArray<>(CAPACITY);
    private final AtomicLong next = new AtomicLong();
    private final EngineClock clock;

    public RecentEvents(EngineClock clock) {
        this.clock = clock;
    }

    @Override
    public void published(EventEnvelope event) {
        add(new Step(Summary.of(event), null));
    }

    @Override
    public void attempted(
            List<EventEnvelope> events, DeliveryContext context, long nanos, @Nullable Throwable failure) {
        Attempt attempt = new Attempt(
                context.listenerId(),
                context.attempt(),
                clock.now(),
                nanos / 1e6,
                failure == null ? null : failure.getClass().getName());
        events.forEach(event -> add(new Step(Summary.of(event), attempt)));
    }

    @Override
    public void erased(String destination, String key) {
        for (int i = 0; i < CAPACITY; i++) {
            Step step = ring.get(i);
            if (step != null
                    && step.event().destination().equals(destination)
                    && key.equals(step.event().key())) {
                ring.compareAndSet(i, step, null);
            }
        }
    }

    private void add(Step step) {
        ring.set((int) (next.getAndIncrement() % CAPACITY), step);
    }

    /** Newest first. */
    public Stream<Step> steps() {
        long end = next.get();
        return LongStream.rangeClosed(1, Math.min(end, CAPACITY))
                .mapToObj(back -> ring.get((int) ((end - back) % CAPACITY)))
                .filter(Objects::nonNull);
    }
}
