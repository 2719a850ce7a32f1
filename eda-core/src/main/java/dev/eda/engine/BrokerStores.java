package dev.eda.engine;

import static java.util.Objects.requireNonNull;

import dev.eda.DeadLetterEntry;
import dev.eda.broker.BrokerDeadLetterStore;
import dev.eda.broker.BrokerProvider;
import dev.eda.consume.ConsumerContext;
import dev.eda.consume.GroupConsumer;
import dev.eda.consume.InLaneDispatcher;
import dev.eda.listener.Routes;
import dev.eda.spi.Failure;
import dev.eda.spi.Listener;
import dev.eda.spi.Membership;
import dev.eda.spi.Message;
import dev.eda.spi.Transport;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** With no database, only dead letters are stored, and the broker has them. */
record BrokerStores(BrokerProvider provider, ConsumerContext context) implements GroupStores {

    @Override
    public Group group(Transport transport, Membership membership, Supplier<Routes> routes) {
        InLaneDispatcher.GiveUp giveUp =
                membership.broadcast() ? null : storeIn(provider.deadLetters(membership.group()));
        return new Group(
                membership,
                GroupConsumer.inLane(transport, membership, giveUp, routes, new Semaphore(Integer.MAX_VALUE), context),
                null);
    }

    private InLaneDispatcher.GiveUp storeIn(BrokerDeadLetterStore store) {
        return (recipient, event, attempts, cause) -> {
            // A listener's interrupt flag would fail the wait for the broker's confirmation.
            Thread.interrupted();
            Message message = requireNonNull(event.source()).message();
            context.reporter()
                    .report(
                            store.add(
                                    recipient.listener().id(),
                                    message,
                                    Failure.of(cause, context.clock().now()),
                                    attempts),
                            cause);
        };
    }

    /** There are no receipts, so any transaction will do. */
    @Override
    public void check(Listener listener) {}

    @Override
    public void store(Transport transport, String group, DeadLetterEntry entry, Message message) {
        provider.deadLetters(group).add(entry.listenerId(), message, Failure.of(entry), entry.attempts());
    }
}
