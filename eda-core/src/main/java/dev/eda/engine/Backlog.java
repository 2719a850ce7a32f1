package dev.eda.engine;

import dev.eda.EdaConfigurationException;
import dev.eda.listener.Recipient;
import dev.eda.listener.Routes;
import dev.eda.spi.Provider;
import dev.eda.spi.SubscribedDestinations;
import dev.eda.store.ParkedEvent;
import dev.eda.store.Parking;
import dev.eda.transport.Assignments;
import dev.eda.transport.Membership;
import dev.eda.transport.Message;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import dev.eda.transport.Receiver;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The events that a group has yet to read from one provider, while none of its instances is running. */
record Backlog(
        Provider provider,
        Membership group,
        SubscribedDestinations wanted,
        Parking parking,
        Workers workers,
        Runnable onProgress) {

    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration SILENCE_TIMEOUT = Duration.ofMinutes(1);

    /** Reads them all, and parks each for those of the listeners that want it. */
    void parkFor(Routes listeners) {
        Owned owned = new Owned(new HashSet<>());
        try (Receiver receiver = provider.open(group, () -> wanted, owned)) {
            Stopwatch silence = workers.stopwatch();
            do {
                List<Received> batch = receiver.poll(Set.copyOf(owned.partitions()), POLL);
                for (Received event : batch) {
                    park(event, listeners);
                    receiver.acknowledge(event.partition(), event.position());
                    onProgress.run();
                }
                onProgress.run();
                if (!batch.isEmpty()) {
                    silence.restart();
                } else if (silence.hasReached(SILENCE_TIMEOUT)) {
                    throw new EdaConfigurationException(
                            "A listener has changed groups, and the events of '" + group.group() + "' can't be read.",
                            "Start again once the broker can be reached.");
                }
            } while (!receiver.isCaughtUp());
        }
    }

    private void park(Received event, Routes listeners) {
        Message message = event.message();
        for (Recipient recipient :
                listeners.route(message.destination(), message.eventType()).recipients()) {
            parking.add(new ParkedEvent(
                    0,
                    recipient.listener().id(),
                    recipient.chainOf(message),
                    event,
                    ParkedEvent.Status.untried(Instant.EPOCH)));
        }
    }

    private record Owned(Set<Partition> partitions) implements Assignments {

        @Override
        public void gained(Partition partition) {
            partitions.add(partition);
        }

        @Override
        public boolean revoking(Partition partition) {
            partitions.remove(partition);
            return true;
        }

        @Override
        public void lost(Partition partition) {
            partitions.remove(partition);
        }
    }
}
