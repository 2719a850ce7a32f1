package dev.eda.broker;

import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.deliver.ConsumerContext;
import dev.eda.spi.Outgoing;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.Sending;
import dev.eda.spi.TransactionInfo;
import dev.eda.spi.Workload;
import dev.eda.transport.Message;
import dev.eda.transport.SendFailure;
import dev.eda.workers.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Sending to a broker with no outbox. Outside a transaction the publisher's own thread sends, and waits. */
final class DirectSending implements Sending, PublishTarget {

    private final String provider;
    private final OrderedSender sender;
    private final ConsumerContext context;
    private final AfterCommitQueue queue;

    DirectSending(String provider, OrderedSender sender, ConsumerContext context) {
        this.provider = provider;
        this.sender = sender;
        this.context = context;
        this.queue = new AfterCommitQueue(provider, sender, this::keepRefused, context.workers());
    }

    /** The broker has refused the event and there is no database, so its dead letter can only be kept in memory. */
    private void keepRefused(Message message, Throwable cause) {
        EventEnvelope event = context.reader().asStored(message, context.clock().now());
        context.memoryDeadLetters().keep(OutboxSender.RELAY, event, 1, cause, () -> accept(event, message.body()));
    }

    @Override
    public PublishTarget publishTarget() {
        return this;
    }

    @Override
    public long maxEventSize() {
        return sender.wire().maxBodySize();
    }

    @Override
    public void admit(EventEnvelope event, @Nullable TransactionInfo transaction) {
        if (event.deliverAt() != null) {
            throw new EventPublishException("Can't publish " + event + " later: on " + provider
                    + ", timers and events with a deliverAt need a DataSource to wait in.");
        }
        sender.wire().check(event);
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
        List<Message> messages = new ArrayList<>(events.size());
        for (Outgoing event : events) {
            messages.add(event.message());
        }
        return messages;
    }

    @Override
    public Workload workload() {
        return queue.isEmpty() ? Workload.IDLE : Workload.BUSY;
    }

    @Override
    public BooleanSupplier sentSoFar(Set<String> destinations) {
        return queue.sentSoFar(destinations);
    }

    /** The queue's thread starts with its first event. */
    @Override
    public void start() {}

    @Override
    public void stop() {
        queue.close();
    }

    @Override
    public List<Problem> problems() {
        return queue.problems().toList();
    }
}
