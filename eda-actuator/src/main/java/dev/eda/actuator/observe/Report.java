package dev.eda.actuator.observe;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.eda.spi.Selector;
import dev.eda.store.Roster;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What one instance says of itself. Instances that share a database read each other's.
 *
 * @param concurrency how many keys a listener handles at once, unless it has a number of its own
 * @param types the event types that it has classes for
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record Report(
        String instance,
        String application,
        String host,
        Instant startedAt,
        int concurrency,
        List<String> providers,
        List<ListenerInfo> listeners,
        List<Reading> readings,
        List<Address> types,
        List<Rate> published,
        List<Rate> handled) {

    /**
     * A listener, without its code.
     *
     * @param group null for a broadcast
     * @param tripped whether the circuit breaker has paused it here
     * @param concurrency its own, or 0
     * @param lag how many events wait for it
     * @param ageSeconds how long the oldest of them has
     */
    @JsonIgnoreProperties(ignoreUnknown = true)
    public record ListenerInfo(
            String id,
            @Nullable String group,
            List<Roster.Interest> interests,
            boolean transactional,
            boolean paused,
            boolean tripped,
            int concurrency,
            long lag,
            double ageSeconds) {

        /** With more events that wait for it. */
        ListenerInfo plus(long moreLag, double otherAge) {
            return new ListenerInfo(
                    id,
                    group,
                    interests,
                    transactional,
                    paused,
                    tripped,
                    concurrency,
                    lag + moreLag,
                    Math.max(ageSeconds, otherAge));
        }

        public ListenerInfo withPaused(boolean isPaused) {
            return new ListenerInfo(
                    id, group, interests, transactional, isPaused, tripped, concurrency, lag, ageSeconds);
        }

        public Predicate<Address> hearing() {
            List<Selector> selectors =
                    interests.stream().map(Roster.Interest::selector).toList();
            return event ->
                    selectors.stream().anyMatch(selector -> selector.matches(event.destination(), event.type()));
        }
    }

    /**
     * A group's consumer on one provider.
     *
     * @param lag the whole group's, on a broker
     * @param stalled whether some partition has long been waiting for one event
     */
    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Reading(String provider, String group, List<String> partitions, long lag, boolean stalled) {}

    public record Address(String destination, String type) {}

    /**
     * Traffic since the sample before.
     *
     * @param actor a listener's id, or {@link Traffic#WEBHOOK} and a provider, or empty for the application's own code
     * @param busy seconds spent a second
     */
    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Rate(String actor, Address event, double perSecond, double failedPerSecond, double busy) {}
}
