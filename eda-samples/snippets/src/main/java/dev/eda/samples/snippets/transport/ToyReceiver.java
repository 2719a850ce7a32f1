package dev.eda.samples.snippets.transport;

import static java.util.Objects.requireNonNull;

import dev.eda.transport.Assignments;
import dev.eda.transport.InboundMessage;
import dev.eda.transport.OutboundMessage;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import dev.eda.transport.Receiver;
import dev.eda.transport.ReceiverSpec;
import dev.eda.transport.Topic;
import dev.eda.workers.Signal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Takes every partition that is free, and keeps it until it is closed. So a group's other instances only stand by. */
final class ToyReceiver implements Receiver {
    private static final int BATCH = 500;

    private record Held(Topic topic, ToyBroker.Log log, AtomicLong fetched) {}

    private final ToyBroker broker;
    private final String group;
    private final ReceiverSpec spec;
    private final Assignments assignments;
    private final Signal signal;
    private final List<Topic> topics = new ArrayList<>();
    private final Map<Partition, Held> held = new ConcurrentHashMap<>();

    ToyReceiver(ToyBroker broker, String group, ReceiverSpec spec, Assignments assignments, Signal signal) {
        this.broker = broker;
        this.group = group;
        this.spec = spec;
        this.assignments = assignments;
        this.signal = signal;
    }

    @Override
    public List<Received> poll(Set<Partition> wanted, Duration wait) {
        spec.followNewTopics(topic -> {
            topics.add(topic);
            takeFreePartitions(topic);
        });
        topics.forEach(this::takeFreePartitions);
        List<InboundMessage> batch = fetch(wanted);
        if (batch.isEmpty() && signal.await(wait)) {
            batch = fetch(wanted);
        }
        return spec.decode(batch);
    }

    private void takeFreePartitions(Topic topic) {
        for (int number = 0; number < topic.partitions(); number++) {
            Partition partition = topic.partition(number);
            ToyBroker.Log log = broker.partitions(topic.name()).get(number);
            log.lock(group, signal::raise).ifPresent(committed -> {
                held.put(partition, new Held(topic, log, new AtomicLong(committed)));
                assignments.gained(partition);
                // Only the next poll can want the partition, so this one shouldn't wait.
                signal.raise();
            });
        }
    }

    private List<InboundMessage> fetch(Set<Partition> wanted) {
        List<InboundMessage> batch = new ArrayList<>();
        for (Partition partition : wanted) {
            Held from = requireNonNull(held.get(partition));
            for (ToyBroker.Entry entry : from.log().readAfter(from.fetched().get(), BATCH)) {
                batch.add(inbound(from.topic(), partition, entry));
                from.fetched().set(entry.offset());
            }
        }
        return batch;
    }

    static InboundMessage inbound(Topic topic, Partition partition, ToyBroker.Entry entry) {
        OutboundMessage sent = entry.message();
        return new InboundMessage(
                topic,
                partition,
                entry.offset(),
                sent.key(),
                sent.headers(),
                sent.body(),
                entry.storedAt(),
                () -> topic.name() + "/" + partition.number() + "/" + entry.offset());
    }

    @Override
    public void acknowledge(Partition partition, long position) {
        requireNonNull(held.get(partition)).log().commit(group, position);
    }

    @Override
    public boolean isCaughtUp() {
        return spec.followsAll()
                && held.values().stream()
                        .allMatch(each ->
                                each.log().readAfter(each.fetched().get(), 1).isEmpty());
    }

    @Override
    public void wakeUp() {
        signal.raise();
    }

    @Override
    public void close() {
        held.values().forEach(each -> each.log().unlock(group));
    }
}
