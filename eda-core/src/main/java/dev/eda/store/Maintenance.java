package dev.eda.store;

import java.time.Instant;
import java.util.Set;

/** Deleting what is stored, in bounded batches. Each method can be repeated after it has been cut short. */
public interface Maintenance {

    /** Whether an instance of the group is running. */
    boolean isRunning(String group);

    /** Whether anything is stored for the group. */
    boolean knows(String group);

    void retireGroup(String group, Progress progress);

    void retireListener(String group, String listenerId, Progress progress);

    boolean hasParkedSince(String group, Instant time);

    /** Forgets which events the group's listeners have handled since then. */
    void deleteReceipts(String group, Instant since, Progress progress);

    /** How many {@link #deleteReceipts} would delete. */
    long countReceipts(String group, Instant since);

    /** How many events {@link #erase} would delete, apart from any that are in an outbox. It reads the whole log. */
    KeyCount countKey(String destination, String key);

    record KeyCount(long logged, long delayed, long parked) {}

    /** Those of which the namespace has or had events or settings. It reads the whole log. */
    Set<String> destinations();

    /** From every table, and for every application of the namespace. The destination stays among the known ones. */
    void erase(String destination, String key, Progress progress);
}
