package dev.eda.benchmarks.brokers;

import dev.eda.benchmarks.workload.OrderPlaced;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Where one workload runs. A broker suite's contender takes it as its constructor's argument.
 *
 * @param name unique, for the namespace, topic, queues or streams
 * @param slow whether the listener blocks, so that a contender should handle as many keys at once as it can
 */
public record Site(Broker broker, String name, boolean slow) {

    public static final int PARTITIONS = 8;
    public static final String GROUP = "benchmark";

    /** How many keys are handled at once where the listener blocks, by the contenders that aren't bound to partitions. */
    public static final int CONCURRENCY = 256;

    /** A peer's queues or streams. */
    public List<String> partitions() {
        return IntStream.range(0, PARTITIONS)
                .mapToObj(number -> name + "-" + number)
                .toList();
    }

    public static int partitionOf(OrderPlaced event) {
        return Math.floorMod(event.customer().hashCode(), PARTITIONS);
    }
}
