package dev.eda.simulation;

import dev.eda.transport.Assignments;
import dev.eda.transport.InboundMessage;
import dev.eda.transport.OutboundMessage;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import dev.eda.transport.Receiver;
import dev.eda.transport.ReceiverSpec;
import dev.eda.transport.Shares;
import dev.eda.transport.Topic;
import dev.eda.transport.TopicResolver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** Reads the {@link FakeBroker}. The kernel's own assignor decides which partitions it asks for. */
final class FakeReader implements Receiver {

    static final class Held {
        final Partition partition;
        final FakeBroker.Log log;
        int next;
        int acknowledged;

        Held(Partition partition, FakeBroker.Log log) {
            this.partition = partition;
            this.log = log;
            this.next = log.offset;
            this.acknowledged = log.offset;
        }
    }

    private final FakeBroker broker;
    private final Scheduler scheduler;
    private final Network network;
    private final String name;
    private final ReceiverSpec spec;
    private final TopicResolver resolver;
    private final Shares<Held> shares;
    private Topic topic;
    private boolean woken;

    FakeReader(
            FakeBroker broker,
            Scheduler scheduler,
            Network network,
            String name,
            ReceiverSpec spec,
            TopicResolver resolver,
            Assignments assignments) {
        this.resolver = resolver;
        this.spec = spec;
        this.broker = broker;
        this.scheduler = scheduler;
        this.network = network;
        this.name = name;
        this.shares = new Shares<>(assignments);
    }

    @Override
    public List<Received> poll(Set<Partition> wanted, Duration wait) {
        spec.followNewTopics(followed -> topic = followed);
        network.call("heartbeat", this::heartbeat).forEach(partition -> {
            broker.losses.put(List.of(scheduler.currentProcess().name, partition.number()), scheduler.now());
            shares.lost(partition);
        });
        if (topic != null) {
            shares.balance(topic, name, List.copyOf(broker.members.keySet()), this::acquire);
            shares.handOver((partition, held) -> release(held));
        }
        List<Held> open =
                held().stream().filter(held -> wanted.contains(held.partition)).toList();
        scheduler.await(() -> woken || open.stream().anyMatch(held -> held.next < held.log.packets.size()), wait);
        woken = false;
        List<InboundMessage> batch = new ArrayList<>();
        for (Held held : scheduler.isOver() ? List.<Held>of() : open) {
            for (; held.next < held.log.packets.size(); held.next++) {
                OutboundMessage packet = held.log.packets.get(held.next);
                batch.add(new InboundMessage(
                        topic,
                        held.partition,
                        held.next,
                        packet.key(),
                        packet.headers(),
                        packet.body(),
                        VirtualPlatform.BEGINNING,
                        () -> ""));
            }
        }
        return resolver.decode(batch);
    }

    /** Stores the offsets and renews the leases, and returns the partitions whose lease had run out. */
    private List<Partition> heartbeat() {
        broker.members.values().removeIf(end -> end <= scheduler.now());
        broker.members.put(name, broker.leaseEnd());
        return held().stream()
                .filter(held -> !store(held))
                .map(held -> held.partition)
                .toList();
    }

    private boolean store(Held held) {
        boolean isOwner = name.equals(held.log.owner) && held.log.expiresAt > scheduler.now();
        if (isOwner) {
            held.log.offset = held.acknowledged;
            held.log.expiresAt = broker.leaseEnd();
        }
        return isOwner;
    }

    private Held acquire(int number) {
        FakeBroker.Log log = broker.logs.get(number);
        if (log.expiresAt > scheduler.now()) {
            return null;
        }
        broker.losses.remove(List.of(scheduler.currentProcess().name, number));
        log.owner = name;
        log.expiresAt = broker.leaseEnd();
        return new Held(topic.partition(number), log);
    }

    private void release(Held held) {
        network.run("release", () -> {
            if (store(held)) {
                held.log.expiresAt = 0;
            }
        });
    }

    @Override
    public void acknowledge(Partition partition, long position) {
        shares.held().get(partition).acknowledged = (int) position + 1;
    }

    @Override
    public boolean isCaughtUp() {
        return spec.followsAll()
                && shares.isSettled()
                && held().stream().allMatch(held -> held.next == held.log.packets.size());
    }

    @Override
    public void wakeUp() {
        woken = true;
    }

    @Override
    public void close() {
        network.run("leave", () -> broker.members.remove(name));
        held().forEach(this::release);
    }

    private List<Held> held() {
        return shares.held().values().stream()
                .sorted(Comparator.comparingInt(held -> held.partition.number()))
                .toList();
    }
}
