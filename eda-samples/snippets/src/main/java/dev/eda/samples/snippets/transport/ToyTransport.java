package dev.eda.samples.snippets.transport;

import dev.eda.transport.Assignments;
import dev.eda.transport.Capabilities;
import dev.eda.transport.DeadLetterStorage;
import dev.eda.transport.InboundMessage;
import dev.eda.transport.Membership;
import dev.eda.transport.OutboundMessage;
import dev.eda.transport.Provisioning;
import dev.eda.transport.Receiver;
import dev.eda.transport.ReceiverSpec;
import dev.eda.transport.SendFailure;
import dev.eda.transport.Topic;
import dev.eda.transport.Transport;
import dev.eda.transport.TransportContext;
import dev.eda.workers.Signal;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;

final class ToyTransport implements Transport, Provisioning, DeadLetterStorage {
    private final ToyBroker broker;
    private final TransportContext context;
    private final String instance = UUID.randomUUID().toString();

    ToyTransport(ToyBroker broker, TransportContext context) {
        this.broker = broker;
        this.context = context;
    }

    @Override
    public Capabilities capabilities() {
        return new Capabilities(context.maxEventSizeOr(16 << 20), true);
    }

    @Override
    public List<SendFailure> send(List<OutboundMessage> batch) {
        for (OutboundMessage message : batch) {
            broker.partitions(message.topic().name()).get(message.partition()).append(message);
        }
        return List.of();
    }

    @Override
    public Receiver open(ReceiverSpec spec, Assignments assignments) {
        Signal signal = context.workers().newSignal();
        return new ToyReceiver(broker, groupOf(spec.membership()), spec, assignments, signal);
    }

    @Override
    public void close() {}

    /** Every instance hears a broadcast, so each reads it as a group of its own. */
    private String groupOf(Membership membership) {
        return context.namespace() + "." + (membership.broadcast() ? instance : membership.group());
    }

    @Override
    public int prepare(Topic topic, boolean create) {
        if (create) {
            broker.createIfMissing(topic.name(), topic.partitions());
        }
        return broker.partitions(topic.name()).size();
    }

    @Override
    public Set<String> destinations() {
        String prefix = context.namespace() + ".";
        return broker.topicNames().stream()
                .filter(name -> name.startsWith(prefix))
                .map(name -> name.substring(prefix.length()))
                .collect(Collectors.toSet());
    }

    @Override
    public void join(Topic topic, Membership membership, boolean atEnd) {
        broker.partitions(topic.name()).forEach(log -> log.subscribe(groupOf(membership), atEnd));
    }

    @Override
    public void browse(Topic topic, Function<InboundMessage, Verdict> visitor) {
        for (ToyBroker.Log log : broker.partitions(topic.name())) {
            for (ToyBroker.Entry entry : log.readAfter(0, Integer.MAX_VALUE)) {
                if (visitor.apply(ToyReceiver.inbound(topic, topic.partition(0), entry)) == Verdict.REMOVE) {
                    log.delete(entry.offset());
                }
            }
        }
    }
}
