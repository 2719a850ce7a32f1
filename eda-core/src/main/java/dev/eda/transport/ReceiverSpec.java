package dev.eda.transport;

import java.util.List;
import java.util.function.Consumer;

/** What a {@link Receiver} is to read, and how. The topics grow in number while it runs, as the engine discovers them. */
public interface ReceiverSpec {
    Membership membership();

    /** Passes each topic that the group has joined since the last call. A receiver begins every poll with this. */
    void followNewTopics(Consumer<Topic> follow);

    /** Whether the receiver has been given all its topics. Until then it isn't caught up. Any thread may ask. */
    boolean followsAll();

    /** Turns what the broker has delivered into the result of a poll. It never throws. */
    List<Received> decode(List<InboundMessage> batch);
}
