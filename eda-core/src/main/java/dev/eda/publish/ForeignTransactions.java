package dev.eda.publish;

/** A kind of transaction whose outcome EDA can't follow, and in which it therefore takes no event. Thread-safe. */
interface ForeignTransactions extends AutoCloseable {

    /** Whether the calling code runs in one. */
    boolean isActive();

    /** What it is and what to do, in words that follow "Can't publish the event". */
    String refusal();

    @Override
    default void close() {}
}
