package dev.eda.broker;

import dev.eda.spi.Partition;
import dev.eda.spi.Received;
import dev.eda.spi.Receiver;
import dev.eda.spi.broker.InboundMessage;
import dev.eda.spi.broker.Reader;
import dev.eda.spi.broker.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Keeps an adapter's reader on the group's topics, and turns what it fetches into messages. */
final class BrokerReceiver implements Receiver {

    private final Reader reader;
    private final Subscriptions subscriptions;
    private final InboundWire wire;
    private final Runnable discoverNow;
    private final Consumer<BrokerReceiver> onClose;
    private volatile int followed;

    BrokerReceiver(
            Reader reader,
            Subscriptions subscriptions,
            InboundWire wire,
            Runnable discoverNow,
            Consumer<BrokerReceiver> onClose) {
        this.reader = reader;
        this.subscriptions = subscriptions;
        this.wire = wire;
        this.discoverNow = discoverNow;
        this.onClose = onClose;
    }

    @Override
    public List<Received> poll(Set<Partition> wanted, Duration wait) {
        List<Topic> joined = subscriptions.joined();
        joined.subList(followed, joined.size()).forEach(reader::follow);
        followed = joined.size();
        List<InboundMessage> fetched = reader.poll(wanted, wait);
        List<Received> batch = new ArrayList<>(fetched.size());
        for (InboundMessage message : fetched) {
            batch.add(wire.read(message));
        }
        return batch;
    }

    @Override
    public void acknowledge(Partition partition, long position) {
        reader.acknowledge(partition, position);
    }

    @Override
    public boolean isCaughtUp() {
        if (!subscriptions.isComplete()) {
            discoverNow.run();
            return false;
        }
        return followed == subscriptions.joined().size() && reader.isCaughtUp();
    }

    @Override
    public void wakeUp() {
        reader.wakeUp();
    }

    @Override
    public void close() {
        onClose.accept(this);
        reader.close();
    }
}
