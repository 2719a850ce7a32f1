package dev.eda.simulation;

import dev.eda.store.LeaseStore;
import dev.eda.transport.Assignments;
import dev.eda.transport.Capabilities;
import dev.eda.transport.Message;
import dev.eda.transport.OutboundMessage;
import dev.eda.transport.Provisioning;
import dev.eda.transport.Receiver;
import dev.eda.transport.ReceiverSpec;
import dev.eda.transport.SendFailure;
import dev.eda.transport.Topic;
import dev.eda.transport.TopicResolver;
import dev.eda.transport.Transport;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A broker with one topic and one group. Each partition is a log, with an offset and a lease. */
final class FakeBroker implements Provisioning {

    static final String NAME = "fake";
    static final String DESTINATION = "orders";

    static final class Log {
        final List<OutboundMessage> packets = new ArrayList<>();
        int offset;
        String owner;
        long expiresAt;
    }

    final List<Log> logs = IntStream.range(0, 3).mapToObj(number -> new Log()).toList();
    /** From each reader to the time at which its membership runs out. */
    final Map<String, Long> members = new TreeMap<>();

    /** By process and partition number. */
    final Map<List<Object>, Long> losses = new HashMap<>();

    private final Scheduler scheduler;
    private final Network network;
    private int readers;

    FakeBroker(Scheduler scheduler, Network network) {
        this.scheduler = scheduler;
        this.network = network;
    }

    /** When the process was told that it has lost the key's partition, or null if it hasn't or has it again. */
    Long timeOfLoss(Scheduler.Jvm process, String key) {
        return losses.get(
                List.of(process.name, new Message(DESTINATION, key, "", "", new byte[0]).spread() % logs.size()));
    }

    long leaseEnd() {
        return scheduler.now() + LeaseStore.DURATION.toNanos();
    }

    /** One instance's adapter for it. */
    Transport connect(TopicResolver topics) {
        return new Transport() {
            /** Each packet travels by itself, so that a batch can arrive in part, and another relay's can come in between. */
            @Override
            public List<SendFailure> send(List<OutboundMessage> batch) {
                List<SendFailure> unsent = new ArrayList<>();
                for (int i = 0; i < batch.size(); i++) {
                    OutboundMessage packet = batch.get(i);
                    try {
                        network.run(
                                "send",
                                () -> logs.get(packet.partition()).packets.add(packet));
                    } catch (Network.Fault e) {
                        unsent.add(new SendFailure(i, e, false));
                    }
                }
                return unsent;
            }

            @Override
            public Capabilities capabilities() {
                return new Capabilities(1 << 20, false);
            }

            @Override
            public Optional<Provisioning> provisioning() {
                return Optional.of(FakeBroker.this);
            }

            @Override
            public Receiver open(ReceiverSpec spec, Assignments assignments) {
                return new FakeReader(
                        FakeBroker.this, scheduler, network, "reader-" + readers++, spec, topics, assignments);
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public Set<String> destinations() {
        return Set.of(DESTINATION);
    }

    @Override
    public int prepare(Topic topic, boolean create) {
        return logs.size();
    }
}
