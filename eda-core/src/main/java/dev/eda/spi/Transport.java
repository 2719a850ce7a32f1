package dev.eda.spi;

import java.util.List;

/** Moves bytes. Matching, order within a partition, retries and parking are the engine's. Thread-safe. */
public interface Transport {

    /** Returns once every message is confirmed. A failure leaves at most a prefix of each key's messages sent. */
    void send(List<Message> batch);

    /** Starts reading. A new group's starting point is fixed before this returns. */
    Receiver open(Membership membership, Assignments assignments);

    /** The partition that {@link #send} would choose. */
    Partition partitionOf(Message message);
}
