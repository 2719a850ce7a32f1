package dev.eda.engine;

import static java.util.Objects.requireNonNull;

import dev.eda.DeadLetterEntry;
import dev.eda.EventSerializer;
import dev.eda.deliver.ConsumerContext;
import dev.eda.deliver.DeadLetterSource;
import dev.eda.deliver.ParkedDeadLetters;
import dev.eda.spi.Provider;
import dev.eda.store.Failure;
import dev.eda.store.ParkedEvent;
import dev.eda.store.Storage;
import dev.eda.transport.Message;
import dev.eda.transport.Received;
import java.util.ArrayList;
import java.util.List;

/** Knows where the application's dead letters are: in memory, in parking, or on a broker. */
record DeadLetterPlaces(
        Providers providers,
        InProcessBuses inProcess,
        Consumers consumers,
        Memberships memberships,
        EventSerializer serializer,
        ConsumerContext context) {

    List<DeadLetterSource> sources() {
        List<DeadLetterSource> sources =
                new ArrayList<>(context.memoryDeadLetters().withSiblings().toList());
        Storage storage = providers.storage();
        for (String group : consumers.groups()) {
            sources.addAll(
                    storage == null
                            ? providers.deadLetterTopicsOf(group)
                            : List.of(new ParkedDeadLetters(
                                    storage.parking(group), context.reader(), consumers::lookAtParking)));
        }
        sources.addAll(providers.refused());
        return sources;
    }

    /** The dead letter holds up no key, since it didn't come in its key's order. */
    void store(DeadLetterEntry entry) {
        String name = providers.settings().providerOf(entry.envelope().destination());
        Provider provider = providers.all().get(name);
        if (provider == null) {
            requireNonNull(inProcess.byProvider().get(name)).store(entry);
            return;
        }
        Message message = Message.of(entry.envelope(), serializer.serialize(entry.envelope()));
        String group = memberships.groupOf(entry.listenerId());
        Storage storage = providers.storage();
        if (storage == null) {
            providers
                    .deadLetterTopic(name, group)
                    .add(entry.listenerId(), message, Failure.of(entry), entry.attempts());
        } else {
            Received received = new Received(provider.partitionOf(message), 0, message, entry.failedAt());
            ParkedEvent.Status dead =
                    new ParkedEvent.Status(ParkedEvent.State.DEAD, null, entry.attempts(), false, Failure.of(entry));
            storage.parking(group).add(new ParkedEvent(0, entry.listenerId(), null, received, dead));
        }
    }
}
