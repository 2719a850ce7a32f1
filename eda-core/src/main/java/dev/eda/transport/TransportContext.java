package dev.eda.transport;

import dev.eda.workers.EngineClock;
import dev.eda.workers.Workers;
import java.util.Map;
import java.util.function.Predicate;

/**
 * What a transport needs to know of the application.
 *
 * @param provider the name of the transport's factory
 * @param destinations those that are configured and use this provider
 * @param serves whether a destination uses this provider
 * @param mayCreate whether to create what is missing on a broker
 * @param maxEventSize what is configured, or {@link Long#MAX_VALUE}
 * @param workers the source of time, threads and signals
 * @param slots which events replace each other, for a transport that compacts by itself
 */
public record TransportContext(
        String provider,
        String namespace,
        Map<String, Destination> destinations,
        Predicate<String> serves,
        boolean mayCreate,
        long maxEventSize,
        Workers workers,
        CompactionKeys slots) {

    public EngineClock clock() {
        return workers.clock();
    }

    /** Describes a topic of the namespace that has no retention set, such as one that an adapter needs for itself. */
    public Topic topic(String destination, Topic.Kind kind, int partitions) {
        return new Topic(provider, destination, namespace + "." + destination, kind, partitions, null);
    }

    /** The configured limit, which says what the broker has been set up to carry, or else the one that it comes with. */
    public long maxEventSizeOr(long brokersDefault) {
        return maxEventSize == Long.MAX_VALUE ? brokersDefault : maxEventSize;
    }
}
