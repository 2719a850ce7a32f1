package dev.eda.spi.broker;

/**
 * An ability of a broker that keeps no history. A group there gets only what is published after it has joined, so one
 * that hears the whole namespace has to be joined to a new destination by whoever creates that.
 */
public interface NamespaceSubscriptions {

    /**
     * Has the group joined to each destination that is created from now on, before its first event, whether or not the
     * group is running. The broker lists those that were created earlier by the time that this returns.
     */
    void subscribe(String group);

    /** Ends that, if it has begun. The group keeps the places that it has. */
    void unsubscribe(String group);
}
