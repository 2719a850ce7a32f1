package dev.eda.jpa;

import dev.eda.deliver.ParkedMail;
import dev.eda.engine.Engine;
import dev.eda.spi.Failure;
import dev.eda.spi.ParkedEvent;
import java.util.List;
import java.util.function.Predicate;

/** Incomplete publications are what is parked in the listeners' mailboxes. */
record ParkedPublications(Engine engine) implements EventPublicationRegistry {

    @Override
    public List<EventPublication> findIncomplete() {
        return engine.parkedMail().stream()
                .flatMap(ParkedMail::items)
                .map(ParkedPublications::publication)
                .toList();
    }

    @Override
    public int resubmit(Predicate<EventPublication> chosen) {
        return engine.parkedMail()
                .map(mail -> {
                    List<Long> ids = mail.items()
                            .filter(item -> chosen.test(publication(item)))
                            .map(ParkedMail.Item::id)
                            .toList();
                    ids.forEach(mail::tryNow);
                    return ids.size();
                })
                .orElse(0);
    }

    private static EventPublication publication(ParkedMail.Item item) {
        Failure failure = item.status().failure();
        return new EventPublication(
                Long.toString(item.id()),
                item.listenerId(),
                item.envelope(),
                item.status().attempts(),
                failure == null ? null : failure.exceptionClass() + ": " + failure.message(),
                item.status().state() == ParkedEvent.State.DEAD);
    }
}
