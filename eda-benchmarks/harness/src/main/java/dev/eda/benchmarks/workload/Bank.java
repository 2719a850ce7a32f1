package dev.eda.benchmarks.workload;

/** Event-sourced accounts, as a contender runs them. Each call returns once its events are committed. */
public interface Bank extends AutoCloseable {

    void open(String account);

    /** One command, which leads to that many events, each for an amount of 1. */
    void deposit(String account, int events);

    /** Feeds all stored events to a new projector that adds up the deposits, and returns once it has that sum. */
    void project(long sum);

    @Override
    void close();
}
