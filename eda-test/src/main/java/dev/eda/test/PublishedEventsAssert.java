package dev.eda.test;

import dev.eda.EventEnvelope;
import java.util.List;
import org.assertj.core.api.AbstractAssert;
import org.assertj.core.api.Assertions;
import org.assertj.core.api.ListAssert;
import org.assertj.core.description.Description;
import org.assertj.core.description.TextDescription;

/** What {@code assertThat(publishedEvents)} offers. */
public final class PublishedEventsAssert extends AbstractAssert<PublishedEventsAssert, PublishedEvents> {

    PublishedEventsAssert(PublishedEvents actual) {
        super(actual, PublishedEventsAssert.class);
    }

    /** An equal event has been published. */
    public PublishedEventsAssert contains(Object event) {
        Assertions.<Object>assertThat(actual.ofType(event.getClass()))
                .as(description())
                .contains(event);
        return this;
    }

    /** The types of all published events are these, in this order. */
    public PublishedEventsAssert hasTypes(String... eventTypes) {
        Assertions.assertThat(types()).as("types of the published events").containsExactly(eventTypes);
        return this;
    }

    public PublishedEventsAssert isEmpty() {
        return hasTypes();
    }

    /** Goes on with the payloads of an event class. */
    public <T> ListAssert<T> ofType(Class<T> type) {
        return Assertions.assertThat(actual.ofType(type)).as(description());
    }

    /** Goes on with the envelopes whose type matches a pattern. */
    public ListAssert<EventEnvelope> matching(String pattern) {
        return Assertions.assertThat(actual.matching(pattern)).as(description());
    }

    private Description description() {
        return new TextDescription("among the published events %s", types());
    }

    private List<String> types() {
        return actual.all().stream().map(EventEnvelope::eventType).toList();
    }
}
