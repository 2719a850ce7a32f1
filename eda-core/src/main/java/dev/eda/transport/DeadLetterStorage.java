package dev.eda.transport;

import java.util.function.Function;

/**
 * The ability of a broker to keep dead letters, for applications that have no database. The engine adds one by sending it
 * to a topic of the kind {@link Topic.Kind#DEAD_LETTERS}.
 */
public interface DeadLetterStorage {

    /** Shows the visitor the messages that the topic has now, oldest first. The visitor may send. A missing topic has none. */
    void browse(Topic topic, Function<InboundMessage, Verdict> visitor);

    /** What is to become of a message that the visitor has seen. */
    enum Verdict {
        KEEP,
        REMOVE
    }
}
