package dev.eda.benchmarks.workload;

import java.util.List;

/** A contender's way to publish in the caller's transaction. */
public interface Bus {

    void publish(List<OrderPlaced> events);
}
