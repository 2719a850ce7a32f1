package dev.eda.engine;

import dev.eda.DeadLetterEntry;
import dev.eda.EdaConfigurationException;
import dev.eda.consume.ConsumerContext;
import dev.eda.consume.GroupConsumer;
import dev.eda.listener.Routes;
import dev.eda.spi.Failure;
import dev.eda.spi.Listener;
import dev.eda.spi.Membership;
import dev.eda.spi.Message;
import dev.eda.spi.ParkedEvent;
import dev.eda.spi.Received;
import dev.eda.spi.Roster;
import dev.eda.spi.Storage;
import dev.eda.spi.Transport;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Parking, receipts and the roster, which all of the application's providers share. */
record DatabaseStores(Storage storage, Semaphore connections, ConsumerContext context) implements GroupStores {

    @Override
    public Group group(Transport transport, Membership membership, Supplier<Routes> routes) {
        if (membership.broadcast()) {
            return new Group(
                    membership, GroupConsumer.inLane(transport, membership, null, routes, connections, context), null);
        }
        Roster roster = storage.roster(membership.group());
        return new Group(
                membership,
                GroupConsumer.parking(transport, storage, membership, roster, routes, connections, context),
                roster);
    }

    @Override
    public void check(Listener listener) {
        Listener.Transaction transaction = listener.options().transaction();
        if (transaction != null && !storage.joins(transaction.manager())) {
            throw new EdaConfigurationException(
                    "The transaction of the listener " + listener.handler() + " doesn't cover EDA's database, so its"
                            + " writes and its receipt couldn't commit together.",
                    "Use the transaction manager of EDA's DataSource. Or move the work into another bean's @Transactional"
                            + " method, and make it safe to repeat.");
        }
    }

    @Override
    public void store(Transport transport, String group, DeadLetterEntry entry, Message message) {
        Received received = new Received(transport.partitionOf(message), 0, message, entry.failedAt());
        ParkedEvent.Status dead =
                new ParkedEvent.Status(ParkedEvent.State.DEAD, null, entry.attempts(), false, Failure.of(entry));
        storage.parking(group).add(new ParkedEvent(0, entry.listenerId(), null, received, dead));
    }
}
