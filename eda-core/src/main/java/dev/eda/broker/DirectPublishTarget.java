package dev.eda.broker;

import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.spi.Message;
import dev.eda.spi.Outgoing;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.SendFailure;
import dev.eda.spi.TransactionInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Publishing to a broker with no outbox. Outside a transaction the publisher's own thread sends, and waits. */
final class DirectPublishTarget implements PublishTarget {

    private final String provider;
    private final OrderedSender sender;
    private final AfterCommitQueue queue;

    DirectPublishTarget(String provider, OrderedSender sender, AfterCommitQueue queue) {
        this.provider = provider;
        this.sender = sender;
        this.queue = queue;
    }

    @Override
    public long maxEventSize() {
        return sender.maxEventSize();
    }

    @Override
    public void admit(EventEnvelope event, @Nullable TransactionInfo transaction) {
        if (event.deliverAt() != null) {
            throw new EventPublishException("Can't publish " + event + " with a deliverAt: on " + provider
                    + ", delayed events need a DataSource to wait in.");
        }
        sender.check(event);
        if (transaction != null) {
            queue.admit(event);
        }
    }

    @Override
    public void accept(List<Outgoing> events) {
        List<Message> messages = messages(events);
        queue.awaitEarlierOnesOf(messages);
        List<SendFailure> unsent = sender.send(messages);
        if (!unsent.isEmpty()) {
            SendFailure first =
                    unsent.stream().filter(SendFailure::refused).findFirst().orElse(unsent.get(0));
            throw new EventPublishException(
                    provider + (first.refused() ? " refused " : " didn't confirm ")
                            + events.get(first.index()).envelope()
                            + (events.size() > 1
                                    ? ", and confirmed " + (events.size() - unsent.size()) + " of " + events.size()
                                            + " events"
                                    : "")
                            + ": " + first.cause().getMessage(),
                    first.cause());
        }
    }

    @Override
    public void acceptAfter(TransactionInfo ended, List<Outgoing> events) {
        accept(events);
    }

    @Override
    public Staged stage(List<Outgoing> events) {
        return queue.stage(messages(events));
    }

    private static List<Message> messages(List<Outgoing> events) {
        return events.size() == 1
                ? List.of(events.get(0).message())
                : events.stream().map(Outgoing::message).toList();
    }
}
