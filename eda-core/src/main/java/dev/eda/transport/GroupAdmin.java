package dev.eda.transport;

/** The ability of a transport to inspect and remove a consumer group. */
public interface GroupAdmin {

    /** Whether some instance is reading for the group. */
    boolean isReading(String group);

    /** Puts a group that nobody reads for where another one is, and returns false if the transport can't. */
    default boolean copy(String from, String to) {
        return false;
    }

    /** Stops keeping events for a group that nobody reads for. */
    void retire(String group);
}
