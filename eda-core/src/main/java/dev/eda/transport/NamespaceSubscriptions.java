package dev.eda.transport;

/**
 * Provisioning for a broker that keeps no history. A group there gets only what is published
 * after it has joined. So whoever creates a destination has to join to it the groups that listen to the whole
 * namespace.
 */
public interface NamespaceSubscriptions extends Provisioning {

    /**
     * Arranges that the group joins each destination that is created from now on, before its first event, whether or
     * not the group is running. When this returns, {@link Provisioning#destinations} lists all that were created
     * earlier.
     */
    void subscribe(String group);

    /** Undoes {@link #subscribe}, if it was called. The group stays joined to the destinations that it has. */
    void unsubscribe(String group);
}
