package dev.eda.spi.broker;

import dev.eda.spi.Partition;
import dev.eda.spi.Receiver;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** An adapter's {@link Receiver}, under the same contract. */
public interface Reader extends AutoCloseable {

    /** Adds a topic that the group has {@linkplain Broker#join joined}. */
    void follow(Topic topic);

    List<InboundMessage> poll(Set<Partition> wanted, Duration wait);

    void acknowledge(Partition partition, long position);

    boolean isCaughtUp();

    void wakeUp();

    @Override
    void close();
}
