package dev.eda.broker;

import dev.eda.EventEnvelope;
import dev.eda.consume.ConsumerContext;
import dev.eda.spi.Message;
import dev.eda.spi.Partition;
import dev.eda.spi.Problem;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.Received;
import dev.eda.spi.Sending;
import dev.eda.spi.Workload;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Sending to a broker where there is no database. */
final class DirectSending implements Sending {

    private final AfterCommitQueue queue;
    private final PublishTarget publishTarget;
    private final ConsumerContext context;

    DirectSending(String provider, OrderedSender sender, ConsumerContext context) {
        this.queue = new AfterCommitQueue(provider, sender, this::keepRefused, context.workers());
        this.publishTarget = new DirectPublishTarget(provider, sender, queue);
        this.context = context;
    }

    /** The broker has refused the event and there is no database, so its dead letter can only be kept in memory. */
    private void keepRefused(Message message, Throwable cause) {
        EventEnvelope event = context.reader()
                .asStored(new Received(
                        new Partition("memory", 0), 0, message, context.clock().now()));
        context.memoryDeadLetters()
                .keep(OutboxSender.RELAY, event, 1, cause, () -> publishTarget.accept(event, message.body()));
    }

    @Override
    public PublishTarget publishTarget() {
        return publishTarget;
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
