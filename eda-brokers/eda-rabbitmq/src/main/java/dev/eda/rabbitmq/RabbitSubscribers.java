package dev.eda.rabbitmq;

import dev.eda.transport.Topic;
import java.util.List;
import java.util.Set;

/**
 * The groups that hear the whole namespace, and get their queues from whoever creates a destination.
 *
 * <p>A group that subscribes and an instance that creates a destination both append to one stream, and read up to their
 * own entry. So the later of the two sees the other, and binds the queues. A stream can't forget an entry, so a group
 * counts only while it also has a flag. Thread-safe.
 */
record RabbitSubscribers(RabbitCatalog entries, RabbitTopology topology) {

    private static final String GROUP = "group:";
    private static final String DESTINATION = "destination:";

    /** Returns destinations whose creators may not have seen the group, so that it has to join them by itself. */
    List<String> add(String group) {
        boolean known = topology.exchangeExists(flagOf(group))
                && entries.names().orElse(Set.of()).contains(GROUP + group);
        if (known || !entries.exists()) {
            return List.of();
        }
        topology.setFlag(flagOf(group));
        return named(DESTINATION, entries.announceAndCatchUp(GROUP + group));
    }

    void remove(String group) {
        topology.clearFlag(flagOf(group));
    }

    /** Creates the queues of each subscribed group on a destination that has had no event yet. */
    void joinAll(Topic topic) {
        // On a service that has no streams, no group can have subscribed.
        if (!entries.exists()) {
            return;
        }

        for (String group : named(GROUP, entries.announceAndCatchUp(DESTINATION + topic.destination()))) {
            // The flag is read under the lock that a retirement takes to delete the queues.
            topology.changingQueues(topic, () -> {
                if (topology.exchangeExists(flagOf(group))) {
                    topology.join(topic, group, true);
                }
            });
        }
    }

    private String flagOf(String group) {
        return entries.queue() + ":" + group;
    }

    private static List<String> named(String kind, Set<String> entries) {
        return entries.stream()
                .filter(entry -> entry.startsWith(kind))
                .map(entry -> entry.substring(kind.length()))
                .sorted()
                .toList();
    }
}
