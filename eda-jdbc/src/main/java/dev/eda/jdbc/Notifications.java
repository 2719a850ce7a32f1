package dev.eda.jdbc;

/** Signals between the instances that share a log. They are only a shortcut, because every receiver polls too. */
public interface Notifications {

    Notifications NONE = new Notifications() {};

    default void start() {}

    default void stop() {}

    /** Tells the other instances that a group's members or free partitions have changed. */
    default void askOthersToLook() {}
}
