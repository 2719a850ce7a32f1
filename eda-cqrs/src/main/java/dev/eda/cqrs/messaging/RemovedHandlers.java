package dev.eda.cqrs.messaging;

import dev.eda.DeliveryContext;
import dev.eda.EventEnvelope;
import dev.eda.NotRetryable;
import dev.eda.cqrs.channel.Channels;
import dev.eda.engine.ModuleContext;
import dev.eda.listener.ListenerRegistry;
import dev.eda.spi.Listener;
import dev.eda.spi.Selector;
import dev.eda.spi.Subscriber;
import dev.eda.store.Deployments;
import dev.eda.store.Storage;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Stands in for the command handlers that this application once had, so that a command that was on its way becomes a
 * dead letter. It isn't rejected, since the handler may have moved to an application that still applies it.
 */
public record RemovedHandlers(ModuleContext engine) {

    /** On a command: the groups that had its handler when it was sent, separated by commas. */
    private static final String HANDLED_BY = "x-handled-by";

    static EventEnvelope addressedTo(Set<String> groups, EventEnvelope command) {
        return groups.isEmpty()
                ? command
                : command.withHeaders(Map.of(HANDLED_BY, String.join(",", new TreeSet<>(groups))));
    }

    /** They stay off the roster, so that senders learn that the handler is gone. */
    public void register(Handlers handlers, ListenerRegistry registry) {
        Storage storage = engine.storage();
        if (storage == null) {
            return;
        }
        String group = engine.settings().groupOrApplication();
        String prefix = Handlers.listenerId(Channels.COMMANDS, "");
        for (Deployments.Placement placement : storage.deployments().placements()) {
            String id = placement.listenerId();
            if (placement.owner().equals(group) && id.startsWith(prefix) && handlers.find(id) == null) {
                Selector selector = BusListeners.selector(Channels.COMMANDS, id.substring(prefix.length()), null);
                Listener standIn = BusListeners.triedOnce(
                        id, selector, null, (commands, context) -> refuse(commands.get(0), context, group, storage));
                registry.register(new Subscriber(id, List.of(standIn), false));
            }
        }
    }

    private static void refuse(EventEnvelope command, DeliveryContext context, String group, Storage storage) {
        boolean isOurs = context.attempt() > 1
                || context.replay()
                || command.header(HANDLED_BY)
                        .map(groups -> ("," + groups + ",").contains("," + group + ","))
                        .orElseGet(() -> Set.of(group)
                                .containsAll(
                                        storage.groupsWith(context.listenerId()).keySet()));
        if (isOurs) {
            throw new HandlerRemovedException(command.eventType());
        }
    }

    private static final class HandlerRemovedException extends RuntimeException implements NotRetryable {

        HandlerRemovedException(String type) {
            super("The handler of the command '" + type + "' was removed while the command was on its way."
                    + " Bring the handler back and replay this dead letter, or discard it.");
        }
    }
}
