package dev.eda.benchmarks.workload;

import java.util.List;

/** A contender's way to publish in the caller's transaction. Without one, it returns once the events are confirmed. */
public interface Bus {

    void publish(List<OrderPlaced> events);
}
