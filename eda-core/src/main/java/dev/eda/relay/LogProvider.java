package dev.eda.relay;

import dev.eda.spi.Provider;
import dev.eda.spi.Sending;
import dev.eda.spi.SubscribedDestinations;
import dev.eda.store.Forwarder;
import dev.eda.store.LogTransport;
import dev.eda.store.OutboxStore;
import dev.eda.store.Storage;
import dev.eda.transport.Assignments;
import dev.eda.transport.Membership;
import dev.eda.transport.Message;
import dev.eda.transport.OutboundMessage;
import dev.eda.transport.Partition;
import dev.eda.transport.Receiver;
import dev.eda.transport.Topic;
import dev.eda.workers.Problem;
import dev.eda.workers.Workers;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The {@code database} provider: an outbox that empties into the log. */
public record LogProvider(LogTransport transport, Sending sending) implements Provider {

    public LogProvider(LogTransport log, OutboxStore outbox, CronEvents cronEvents, Workers workers) {
        this(
                log,
                new Relay(
                        outbox,
                        log.forwarderInServer(outbox).orElse(max -> forward(outbox, log, max)),
                        cronEvents,
                        workers));
    }

    /** Sends the oldest visible rows and deletes exactly those, in one transaction. */
    private static Forwarder.Round forward(OutboxStore outbox, LogTransport log, int max) {
        return log.exclusively(() -> {
            OutboxStore.Batch batch = outbox.oldest(max);
            if (!batch.ids().isEmpty()) {
                log.send(batch.messages().stream().map(LogProvider::outbound).toList());
                outbox.delete(batch.ids());
            }
            return new Forwarder.Round(batch.ids().size(), batch.full());
        });
    }

    private static OutboundMessage outbound(Message message) {
        String name = message.destination();
        return new OutboundMessage(
                new Topic(Storage.PROVIDER, name, name, Topic.Kind.EVENTS, 1, null),
                message.spread(),
                message.key(),
                Map.of(OutboundMessage.TYPE, message.eventType(), OutboundMessage.ID, message.eventId()),
                message.body());
    }

    @Override
    public Receiver open(Membership membership, Supplier<SubscribedDestinations> wanted, Assignments assignments) {
        return transport.open(membership, assignments);
    }

    @Override
    public Partition partitionOf(Message message) {
        return transport.partitionOf(message);
    }

    @Override
    public boolean hasPastOf(String group) {
        return transport.hasEvents();
    }

    @Override
    public void start() {
        sending.start();
    }

    @Override
    public void stop() {
        sending.stop();
        transport.close();
    }

    @Override
    public List<Problem> problems() {
        return sending.problems();
    }
}
