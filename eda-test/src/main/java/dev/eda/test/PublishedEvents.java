package dev.eda.test;

import dev.eda.EdaEvent;
import dev.eda.EventEnvelope;
import dev.eda.codec.EventClass;
import dev.eda.spi.EventPattern;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.assertj.core.api.AssertProvider;
import org.springframework.util.Assert;

/**
 * The events published during the current test, from any thread. They are recorded inside {@code publish}, so they
 * are here even if their transaction never commits, as a {@code @Transactional} test's doesn't. Each has been through
 * the serializer and back, and listeners get that copy too.
 */
public final class PublishedEvents implements AssertProvider<PublishedEventsAssert> {

    private final Queue<EventEnvelope> events = new ConcurrentLinkedQueue<>();

    PublishedEvents() {}

    void record(EventEnvelope event) {
        events.add(event);
    }

    /** In the order of publishing. */
    public List<EventEnvelope> all() {
        return List.copyOf(events);
    }

    /** Those whose type matches an {@code fnmatch} pattern. */
    public List<EventEnvelope> matching(String pattern) {
        EventPattern parsed = EventPattern.of(pattern);
        return events.stream()
                .filter(event -> parsed.matches(event.eventType()))
                .toList();
    }

    /** The payloads of an {@link EdaEvent} class, or of the members of a sealed type. */
    public <T> List<T> ofType(Class<T> type) {
        List<EventClass> members = EventClass.membersOf(type);
        Assert.notEmpty(members, () -> type.getName() + " has no @EdaEvent; select by pattern instead");
        return events.stream()
                .flatMap(event -> members.stream()
                        .filter(member -> member.type().equals(event.eventType()))
                        .map(member -> type.cast(event.payloadAs(member.javaClass()))))
                .toList();
    }

    /** Forgets what has been recorded. This happens by itself before each test. */
    public void clear() {
        events.clear();
    }

    /** Use AssertJ's {@code assertThat(events)} instead. */
    @Override
    public PublishedEventsAssert assertThat() {
        return new PublishedEventsAssert(this);
    }
}
