package dev.eda.deliver;

import dev.eda.DeadLetterEntry;
import dev.eda.store.Failure;
import dev.eda.transport.Message;

/** Where a group keeps its dead letters if there is no database. */
@FunctionalInterface
public interface DeadLetterTopic {

    /** Returns the new entry once it is stored. */
    DeadLetterEntry add(String listenerId, Message message, Failure failure, int attempts);
}
