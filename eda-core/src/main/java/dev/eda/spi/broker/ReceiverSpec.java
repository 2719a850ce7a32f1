package dev.eda.spi.broker;

import dev.eda.spi.Membership;
import dev.eda.spi.Received;
import dev.eda.spi.Receiver;
import java.util.List;
import java.util.function.Consumer;

/** What a broker's {@link Receiver} is to read. The topics grow in number while it runs, as the engine discovers them. */
public interface ReceiverSpec {

    Membership membership();

    /** Passes each topic that the group has joined since the last call. A receiver begins every poll with this. */
    void followNewTopics(Consumer<Topic> follow);

    /** Whether the receiver has been given all its topics. Until then it isn't caught up. Any thread may ask. */
    boolean followsAll();

    /** Turns what a poll has fetched into its result. It never throws. */
    List<Received> decode(List<InboundMessage> batch);
}
