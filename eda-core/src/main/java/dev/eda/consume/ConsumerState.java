package dev.eda.consume;

import dev.eda.transport.Membership;
import dev.eda.transport.Partition;
import java.time.Duration;
import java.util.Map;
import java.util.Set;

/**
 * What one group's consumer is doing on this instance.
 *
 * @param longestWait how long some partition has been waiting for one and the same event to finish
 * @param tripped the listeners that the circuit breaker has paused; qualified by a tenant where it is only for that one
 * @param blockers the listeners that hold up a full partition, each with how long it has
 */
public record ConsumerState(
        Membership membership,
        Set<Partition> partitions,
        Duration longestWait,
        Set<String> tripped,
        Map<String, Duration> blockers) {}
