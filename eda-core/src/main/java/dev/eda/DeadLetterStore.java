package dev.eda;

import java.util.List;

/**
 * A plain list of dead letters. The default bean is a view of what {@link DeadLetters} manages. Declare your own to
 * be handed each new dead letter; EDA keeps its copy too, until that is replayed or discarded.
 */
public interface DeadLetterStore {

    /** Called on the delivery thread, once EDA has kept the entry. An exception is logged and loses nothing. */
    void store(DeadLetterEntry entry);

    /** Every entry, oldest first. */
    List<DeadLetterEntry> all();
}
